"""The gateway: authenticates, limits and routes requests, and serves queries and feeds. It keeps no state.

A request passes through `rpc`, `api`, `desk` (with `admission` and `routing`), and then the bus.
"""
