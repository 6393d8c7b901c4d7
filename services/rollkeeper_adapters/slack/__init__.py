"""Slack, in Socket Mode. docs/platforms.md#slack sets it up."""

from rollkeeper_adapters.slack.platform import Slack

__all__ = ["Slack"]
