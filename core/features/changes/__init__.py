"""Changing data: making, editing, dropping, cleaning, publishing and exporting tables."""
