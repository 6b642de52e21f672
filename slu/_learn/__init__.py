"""Examples and templates in, a model out."""
