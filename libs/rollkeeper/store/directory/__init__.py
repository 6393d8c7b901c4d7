"""Accounts, rooms, adapters and sessions: the erasable tables that map chat ids to the log's."""
