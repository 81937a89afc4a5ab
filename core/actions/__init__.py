"""What an action is, and the one runner that every action passes."""
