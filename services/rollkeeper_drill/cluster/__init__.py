"""The stack under test, and the means to break it."""
