"""The gateway: authenticates, limits and routes requests, and serves queries and feeds. It keeps no state.

An order passes through `rpc`, `api` and `intake`, and then `command_client` puts it on the bus.
"""
