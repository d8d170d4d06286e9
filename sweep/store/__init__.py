"""The Parquet store: schema, atomic writes, resuming and reading."""
