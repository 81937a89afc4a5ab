"""Measures the model against questions whose answers are known."""
