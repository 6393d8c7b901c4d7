"""What a chat command and a lobby feature are made of. Nothing here does I/O."""
