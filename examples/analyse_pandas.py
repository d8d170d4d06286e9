"""Each learner's slope along k = sqrt(T), straight from the Parquet files, with pandas.

    sweep launch separation
    python examples/analyse_pandas.py runs/separation

This is the plain least-squares slope. `sweep.fit` adds the interval and the warnings.
"""

import sys

import numpy as np
import pandas as pd

learner = ["algorithm", "algorithm_params", "class", "class_params", "feedback", "n"]

games = pd.read_parquet(f"{sys.argv[1]}/data")
ray = games[games["k"] == np.floor(np.sqrt(games["T"]))]
means = ray.groupby([*learner, "T", "adversary", "adversary_params"])["mistakes"].mean()
envelope = means.groupby([*learner, "T"]).max().reset_index()  # the worst adversary's mean
for (algorithm, *_), cells in envelope.groupby(learner):
    slope, _ = np.polyfit(*np.log(cells[["T", "mistakes"]].to_numpy(float)).T, 1)
    print(f"{algorithm} {slope:.3f}")
