"""Reading players' words, and wording what they are told."""
