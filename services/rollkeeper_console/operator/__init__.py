"""The operator's pages. docs/observability.md describes them."""

from rollkeeper_console.operator import dead_letters, disputes, games, overview, rebuilds, tokens

routes = [route for page in (overview, games, dead_letters, rebuilds, tokens, disputes) for route in page.routes]
