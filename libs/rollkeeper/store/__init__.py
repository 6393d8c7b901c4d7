"""Postgres: the event log, and the tables around it. migrations/ has the schema."""
