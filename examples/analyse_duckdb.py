"""Each learner's slope along k = sqrt(T), straight from the Parquet files, with DuckDB.

    sweep launch separation
    python examples/analyse_duckdb.py runs/separation

This is the plain least-squares slope. `sweep.fit` adds the interval and the warnings.
"""

import sys

import duckdb

QUERY = """
WITH means AS (
    SELECT algorithm, algorithm_params, class, class_params, feedback, n, T,
           adversary, adversary_params, avg(mistakes) AS mistakes
    FROM read_parquet($files)
    WHERE k = floor(sqrt(T))
    GROUP BY ALL
), envelope AS (  -- the worst adversary's mean
    SELECT * EXCLUDE (adversary, adversary_params, mistakes), max(mistakes) AS mistakes
    FROM means
    GROUP BY ALL
)
SELECT * EXCLUDE (T, mistakes), regr_slope(ln(mistakes), ln(T))
FROM envelope
GROUP BY ALL
ORDER BY ALL
"""

files = f"{sys.argv[1]}/data/**/*.parquet"
for algorithm, *_, slope in duckdb.execute(QUERY, {"files": files}).fetchall():
    print(f"{algorithm} {slope:.3f}")
