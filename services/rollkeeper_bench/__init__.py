"""Measuring a throwaway stack. docs/performance.md explains each measure."""
