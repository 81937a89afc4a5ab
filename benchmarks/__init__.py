"""Speed, measured as users meet it. `make bench` runs it all."""
