"""Preferences said in passing: hearing, keeping and forgetting them."""
