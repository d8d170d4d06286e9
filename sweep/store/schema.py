"""The one schema of a row."""

import pyarrow as pa

PARTITION_KEYS = ("algorithm", "n", "T", "k")

ROW = pa.schema(
    [
        ("algorithm", pa.string()),
        ("n", pa.int64()),
        ("T", pa.int64()),
        ("k", pa.int64()),
        ("game_id", pa.string()),
        ("adversary", pa.string()),
        # Canonical JSON of the parameters that differ from their defaults. A value is a number,
        # a boolean or text; text may be an expression in the axes, such as "1/sqrt(T)".
        ("algorithm_params", pa.string()),
        ("adversary_params", pa.string()),
        ("class", pa.string()),
        # Canonical JSON of all of the class's parameters that have a value.
        ("class_params", pa.string()),
        ("feedback", pa.string()),
        ("hypotheses", pa.float64()),
        ("ldim", pa.int64()),
        ("bldim", pa.int64()),
        ("d1", pa.int64()),
        ("replicate", pa.int64()),
        ("seed", pa.int64()),
        # The learner is deterministic, so its bound holds row by row and not only on average.
        ("deterministic", pa.bool_()),
        # The game has no randomness, so this one row is its exact value.
        ("exact", pa.bool_()),
        ("mistakes", pa.int64()),
        ("false_positives", pa.int64()),
        ("false_negatives", pa.int64()),
        ("tastes", pa.int64()),
        ("best_mistakes", pa.int64()),
        ("regret", pa.int64()),
        # Both bound (expected) mistakes: a regret bound is stored with best_mistakes added.
        ("upper_bound", pa.float64()),
        ("lower_bound", pa.float64()),
        ("seconds", pa.float64()),
        ("algorithm_revision", pa.string()),
        ("adversary_revision", pa.string()),
        ("class_revision", pa.string()),
        ("curve_rounds", pa.list_(pa.int64())),
        ("curve_mistakes", pa.list_(pa.int64())),
    ]
)
