"""One module per command, each with a function `command`. Heavy imports wait until it runs."""
