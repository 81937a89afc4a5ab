"""Backups, restores, and rotation of the secret key."""
