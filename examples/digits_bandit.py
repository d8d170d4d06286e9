"""What does it cost to learn only whether a guess was right?

Small models are fitted to 300 of the handwritten digits that ship with scikit-learn. Their
predictions on the other 1,497 are the experts. hedge sees every label, and exp4 only whether it
guessed it. Run: python examples/digits_bandit.py
"""

import statistics
import tempfile
from pathlib import Path

import polars as pl
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import sweep

ORDERS = 32
MODELS = {
    **{f"tree_{d}": DecisionTreeClassifier(max_depth=d, random_state=0) for d in (1, 2, 4, 8)},
    **{f"nearest_{k}": KNeighborsClassifier(k, algorithm="kd_tree") for k in (1, 5, 25)},
    "gaussian_bayes": GaussianNB(),
    "bernoulli_bayes": BernoulliNB(),
    "ridge": RidgeClassifier(),
}


def predictions() -> pl.DataFrame:
    x, y = load_digits(return_X_y=True)
    seen_x, unseen_x, seen_y, unseen_y = train_test_split(x, y, train_size=300, random_state=0)
    advice = {name: model.fit(seen_x, seen_y).predict(unseen_x) for name, model in MODELS.items()}
    return pl.DataFrame({"label": unseen_y, **advice})


def main() -> None:
    table = predictions()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "digits.csv")
        table.write_csv(file)
        replay = {"name": "replay", "file": str(file), "experts": "labels", "shuffle": True}
        games = {
            name: [sweep.play(name, replay, replicate=r) for r in range(ORDERS)]
            for name in ("hedge", "exp4")
        }

    wrong = {name: (table[name] != table["label"]).sum() for name in MODELS}
    best = min(wrong, key=wrong.__getitem__)
    print(f"{len(table)} digits, {len(wrong)} models; {best} is best, with {wrong[best]} mistakes")
    print(f"Following a random model: {statistics.mean(wrong.values()):.1f} mistakes")
    print(f"Means over {ORDERS} orders, with standard errors:")
    print("learner feedback      mistakes  regret  proven bound")
    regrets = {}
    for name, rows in games.items():
        mistakes = [row["mistakes"] for row in rows]
        mean, error = statistics.mean(mistakes), statistics.stdev(mistakes) / ORDERS**0.5
        regrets[name] = statistics.mean(row["regret"] for row in rows)
        print(
            f"{name:7} {rows[0]['feedback']:8}{mean:7.1f} +- {error:3.1f}"
            f"{regrets[name]:8.1f}{rows[0]['upper_bound']:14.1f}"
        )
    print(f"Bandit feedback multiplies regret by {regrets['exp4'] / regrets['hedge']:.1f}")


if __name__ == "__main__":
    main()
