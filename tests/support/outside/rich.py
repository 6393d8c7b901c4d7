"""Only the checks need rich. Where structlog finds it, it adds a tenth to the start of each process."""

raise ImportError("an installation has no rich")
