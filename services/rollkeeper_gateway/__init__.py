"""The gateway: authenticates, limits and routes requests, and serves queries and feeds. It keeps no state.

An order passes through `rpc`, `api`, `intake` and `commands`, and then `courier` puts it on the bus.
"""
