"""The ways in for programs: /api/v1, MCP and A2A, all over one service."""
