"""The timer: sends a reminder or an Expire when a stored deadline is due, until the deadline changes."""
