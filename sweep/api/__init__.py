"""The functions that `sweep` exports, one module per command."""
