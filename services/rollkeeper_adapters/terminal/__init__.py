"""The terminal adapter: one person's window on a room and on their private messages."""
