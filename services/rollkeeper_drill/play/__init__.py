"""The players: everything here goes through the public client, and into the record."""
