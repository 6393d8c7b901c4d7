"""The clients' record, held against the log."""
