"""The gateway: authenticates, limits and routes requests, and serves queries and feeds. It keeps no state.

A request passes through `rpc`, `api`, `desk` and `dispatch`, and then goes on the bus.
"""
