"""Random grammars of other programs' formats, compared with what those programs make of them."""
