"""Live sources: tables that stay in their warehouse, where checked and rewritten queries are sent."""
