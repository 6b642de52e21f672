"""The alignment learner: examples in, grammar out."""
