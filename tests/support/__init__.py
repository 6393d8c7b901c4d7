"""What tests of several kinds share."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
