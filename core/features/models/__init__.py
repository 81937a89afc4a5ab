"""Choosing a model, profiles, and what the models cost."""
