"""Listing and importing a community's characters, points and data files. No chat line comes here."""
