"""Grants, masks and clearance, as pure rules."""
