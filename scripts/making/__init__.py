"""Programs that make what ships: weights, the demo and the tests' clips."""
