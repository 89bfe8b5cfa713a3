"""Start, seed, query and stop a real OpenStack on loopback."""
