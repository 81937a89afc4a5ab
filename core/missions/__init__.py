"""Missions, their turns and their results."""
