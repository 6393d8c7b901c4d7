"""The lobby: what happens between games. It keeps rooms, characters and defaults, and says who may host and enter."""
