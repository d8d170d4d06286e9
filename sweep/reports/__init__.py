"""Figures, HTML and LaTeX."""
