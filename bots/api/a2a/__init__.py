"""A2A: each published schedule is an agent that other agents can call."""
