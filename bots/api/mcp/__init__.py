"""MCP at /mcp, and the OAuth sign-in that leads to it. Only `mount` is imported before the first request."""
