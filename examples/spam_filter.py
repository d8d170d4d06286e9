"""What does it cost a filter never to see the items that it rejects?

The stream is the Wisconsin diagnostic breast-cancer table, as shipped with scikit-learn. Only a
case that the learner calls malignant is tested, so only then is its label seen. The experts are
all the rules x > v and x <= v. Run: python examples/spam_filter.py
"""

import statistics
import tempfile
from pathlib import Path

import polars as pl
from sklearn.datasets import load_breast_cancer

import sweep

ORDERS = 16
LEARNERS = ("expat", "exp4at", "always_1", "always_0", "hedge")


def main() -> None:
    data = load_breast_cancer()
    table = pl.DataFrame(data.data, schema=data.feature_names.tolist(), orient="row")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.parquet")
        table.with_columns(diagnosis=data.target_names[data.target]).write_parquet(file)
        replay = {"name": "replay", "file": str(file), "experts": "thresholds", "shuffle": True}
        replay |= {"label": "diagnosis", "positive": "malignant"}
        games = {
            name: [sweep.play(name, replay, replicate=r) for r in range(ORDERS)]
            for name in LEARNERS
        }

    print("{T} cases, {n} rules; the best makes {k} mistakes".format(**games["expat"][0]))
    print(f"Means over {ORDERS} orders, with standard errors:")
    print("learner   feedback       mistakes  false alarms  missed")
    means = {}
    for name, rows in games.items():
        mistakes = [row["mistakes"] for row in rows]
        means[name], error = statistics.mean(mistakes), statistics.stdev(mistakes) / ORDERS**0.5
        alarms = statistics.mean(row["false_positives"] for row in rows)
        print(
            f"{name:9} {rows[0]['feedback']:9}{means[name]:7.1f} +- {error:3.1f}"
            f"{alarms:14.1f}{means[name] - alarms:8.1f}"
        )
    best = min(LEARNERS[:-1], key=means.__getitem__)
    print(f"Fewest mistakes under apple tasting: {best}")
    print(f"Its mistakes less those of hedge, which sees all: {means[best] - means['hedge']:.1f}")


if __name__ == "__main__":
    main()
