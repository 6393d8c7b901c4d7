"""Setting up, watching and maintaining the database."""
