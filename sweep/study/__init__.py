"""From a study file to a validated list of games."""
