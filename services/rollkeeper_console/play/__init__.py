"""The web chat: an adapter on the kit, and the pages in which people play. docs/console.md is its manual."""
