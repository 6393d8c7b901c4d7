"""Chat, from a typed line to its answer. It is pure, so scenarios share it with live play.

`grammar` parses a line, `vocabulary` holds every command, and `referee` decides the commands that go to a game.
"""
