"""How well a model parses examples whose meaning is known."""
