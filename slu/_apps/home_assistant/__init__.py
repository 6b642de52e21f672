"""Templates from a running Home Assistant: its built-in sentences, with the names that it exposes."""
