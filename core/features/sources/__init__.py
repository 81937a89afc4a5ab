"""Adding, browsing, refreshing and removing sources."""
