"""State that is folded from the log, in tables or in memory."""
