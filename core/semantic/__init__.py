"""Metrics, dimensions, joins and periods, and the reader of plain questions."""
