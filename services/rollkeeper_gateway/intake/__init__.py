"""What every request passes through: `door` lets it in, `reading` makes it a case, and `replying` sees it through."""
