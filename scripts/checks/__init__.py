"""Checks against other programs that the tests cannot count on."""
