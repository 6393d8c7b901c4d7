"""Bots play on a throwaway stack while it is broken in every way that we know. See docs/performance.md."""
