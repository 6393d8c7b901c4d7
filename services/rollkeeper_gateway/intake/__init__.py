"""What every request passes through: `admission` lets it in, `reading` parses it, and `dispatch` answers it."""
