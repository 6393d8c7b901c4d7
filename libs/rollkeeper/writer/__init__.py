"""The write side that the lobby and the resolver share: decide a batch, commit it once, then answer."""
