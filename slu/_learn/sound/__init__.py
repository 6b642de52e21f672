"""Learning from recordings. `loop` is the place to start reading."""
