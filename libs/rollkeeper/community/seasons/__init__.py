"""Points, seasons and leaderboards."""
