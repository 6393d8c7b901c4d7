"""The resolver: games, from the first seat to the result. It knows no game by name."""
