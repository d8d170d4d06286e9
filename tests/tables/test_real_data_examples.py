import re
import runpy
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, capsys):
    """The example's output, and the numbers in each line of its table, by learner."""
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    text = capsys.readouterr().out
    lines = [line.replace("+-", "").split() for line in text.splitlines() if "+-" in line]
    return text, {line[0]: [float(number) for number in line[2:]] for line in lines}


def test_spam_filter(capsys):
    x, y = load_breast_cancer(return_X_y=True)
    wrong = np.concatenate([((f > np.unique(f)[:, None]) != y).sum(axis=1) for f in x.T])
    assert min(wrong.min(), len(y) - wrong.max()) == 44

    text, rows = run("spam_filter.py", capsys)
    assert f"569 cases, {2 * len(wrong)} rules; the best makes 44 mistakes" in text
    assert rows["always_1"] == [357, 0, 357, 0]
    assert rows["always_0"] == [212, 0, 0, 212]
    assert rows.pop("hedge")[0] <= 44 + np.sqrt(569 * np.log(2 * len(wrong)) / 2)
    assert {"expat", "exp4at"} < rows.keys()
    assert f"under apple tasting: {min(rows, key=rows.get)}\n" in text


def test_digits_bandit(capsys):
    text, rows = run("digits_bandit.py", capsys)
    best = int(re.search(r"1497 digits, 10 models; \w+ is best, with (\d+) mistakes", text)[1])
    for mistakes, _, regret, bound in rows.values():
        assert abs(mistakes - regret - best) < 0.11  # the referee's count against the example's
        assert mistakes <= bound
    assert rows["hedge"][0] < rows["exp4"][0]
