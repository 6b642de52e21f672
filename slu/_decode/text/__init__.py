"""The parser of text: a lattice of the grammar's words, an A* search over it, and a confidence."""
