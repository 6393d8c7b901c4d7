"""The faults. Each returns once it has taken effect and been lifted."""
