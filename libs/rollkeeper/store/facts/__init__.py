"""Loading the facts that features ask for, and making the changes that they decide."""
