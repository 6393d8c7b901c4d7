"""A referee for dice and turn games played in chat."""

__version__ = "2.0.0"
