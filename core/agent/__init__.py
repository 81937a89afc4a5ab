"""The model loop, its prompt and its limits."""
