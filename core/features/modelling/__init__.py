"""The modelling assistant: from bare tables to one proposal of joins, dimensions, metrics and descriptions."""
