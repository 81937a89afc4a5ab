"""Sources, table versions, the SQL guard and the engine."""
