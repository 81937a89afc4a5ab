"""Files that people drop in chat. Each becomes a private table."""
