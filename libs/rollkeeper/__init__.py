"""A referee for dice and turn games played in chat."""

__version__ = "1.0.0"
