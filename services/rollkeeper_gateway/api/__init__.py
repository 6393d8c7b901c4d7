"""The RPCs of gateway.proto. `rpc.py` serves each by the method of its name."""
