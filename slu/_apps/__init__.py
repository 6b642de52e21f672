"""What people and programs do with a model: serve it, teach it, listen with it and measure it."""
