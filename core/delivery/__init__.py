"""Places, the inbox and the outbox, and what an adapter must offer."""
