"""The rules and statistics behind the analyses. Nothing here reads data."""
