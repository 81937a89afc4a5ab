"""Where sources' tables come from. Importing these modules does not import DuckDB or any driver."""
