"""Hypothesis classes and their dimensions."""
