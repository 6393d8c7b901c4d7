"""What a game is, and the rules that all games share. Nothing here does I/O or reads a clock.

`decide.decide` turns a command into events, `evolve.evolve` folds an event into a `table.Table`, and
`game.Game` is what a game supplies to both.
"""
