"""The event log, its writer, and what is committed with it or read from it in order."""
