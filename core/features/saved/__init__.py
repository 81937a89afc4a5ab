"""Named queries and prompts."""
