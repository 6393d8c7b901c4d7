"""The engine's commands: sign-ups, orders, the clock, absence and sharing."""
