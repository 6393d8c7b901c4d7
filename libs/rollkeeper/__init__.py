"""A referee for dice and turn games played in chat."""

__version__ = "0.1.0"
