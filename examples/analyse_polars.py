"""Each learner's slope along k = sqrt(T), straight from the Parquet files, with polars.

    sweep launch separation
    python examples/analyse_polars.py runs/separation

This is the plain least-squares slope. `sweep.fit` adds the interval and the warnings.
"""

import sys

import polars as pl

learner = ["algorithm", "algorithm_params", "class", "class_params", "feedback", "n"]
x, y = pl.col("T").log(), pl.col("mistakes").log()

slopes = (
    pl.scan_parquet(f"{sys.argv[1]}/data")
    .filter(pl.col("k") == pl.col("T").sqrt().floor())
    .group_by(*learner, "T", "adversary", "adversary_params")
    .agg(pl.mean("mistakes"))
    .group_by(*learner, "T")
    .agg(pl.max("mistakes"))  # the envelope: the worst adversary's mean
    .group_by(learner)
    .agg(slope=pl.cov(x, y) / x.var())
    .sort(learner)
    .collect()
)
for algorithm, slope in slopes.select("algorithm", "slope").iter_rows():
    print(f"{algorithm} {slope:.3f}")
