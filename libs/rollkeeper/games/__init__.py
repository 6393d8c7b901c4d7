"""The games that ship with Rollkeeper. None imports another, and nothing else imports them."""
