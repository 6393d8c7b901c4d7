"""A community's league: points, seasons and disputes."""
