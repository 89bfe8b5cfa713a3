"""Makes random scheduling cases. The same seed and family always give the same case."""
