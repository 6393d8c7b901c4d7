"""Characters that last from game to game, in any campaign."""
