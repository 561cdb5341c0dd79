"""WordNet 3.0: obtained once, then compiled to arrays."""
