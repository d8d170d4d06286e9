"""Exact minimax values and the search for bad streams."""
