"""Changing the shared definitions, which happens only when a builder accepts a proposal."""
