"""The lobby: what happens between games. It gives each room one game at a time."""
