"""From rows to envelopes, exponents, laws and verdicts."""
