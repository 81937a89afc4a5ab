"""The ways in and out. They translate, and never decide."""
