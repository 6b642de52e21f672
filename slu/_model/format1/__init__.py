"""The decoder of format 1 models, whose acoustics are a network trained on their own clips."""
