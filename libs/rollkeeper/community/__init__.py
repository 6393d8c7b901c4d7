"""What a community does besides playing: one pure module, or small package, for each feature."""
