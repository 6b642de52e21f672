"""The gate, the benchmarks and what they share."""
