"""Telling names apart, and finding what a typed name means (G-13)."""
