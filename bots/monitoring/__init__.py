"""What an operator sees of a running Sayso: probes, metrics and the log."""
