"""The `sweep` command: parse, call the Python API, print."""
