"""What a person can do, one module or package each."""
