"""The services that make up an installation."""

from typing import Final

# Each module has `serve(settings)`.
SERVICES: Final = {
    "gateway": "rollkeeper_gateway.main",
    "lobby": "rollkeeper_lobby.main",
    "resolver": "rollkeeper_resolver.main",
    "timer": "rollkeeper_timer.main",
    "projector": "rollkeeper_projector.main",
    "console": "rollkeeper_console.main",
    "bots": "rollkeeper_adapters.bots",
}
