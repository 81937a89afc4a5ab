"""A local chat page, for the demo only."""
