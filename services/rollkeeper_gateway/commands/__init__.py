"""Answering each chat command. `dispatch` picks the module, and an order goes to `play`."""
