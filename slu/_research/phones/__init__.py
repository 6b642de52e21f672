"""Learning from strings of phones alone, as chapter 5 of the thesis does."""
