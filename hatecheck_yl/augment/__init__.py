"""Adding natural sentences, found by linguistic patterns, to training data."""
