"""Finding out who sent a request, where, and which people and game it means."""
