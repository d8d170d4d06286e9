"""Keeps users' text from running as a formula when a CSV file of ours is opened."""

import polars as pl

INERT_TEXT = pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'$0")
"""Every text column, with an apostrophe before what a spreadsheet would take for a formula."""
