"""Learners that observe one example at a time and can parse at any moment."""
