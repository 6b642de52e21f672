"""The construction network of Gaspers (2014), chapters 3 and 4."""
