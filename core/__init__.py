"""Everything Sayso decides, free of any chat platform."""
