"""The neutral Reply, and its charts, tables and files."""
