"""What an adapter, a platform or a community may be called."""

import re
from typing import Final

SLUG: Final = re.compile("[a-z0-9][a-z0-9_-]{0,63}")
SLUG_IN_WORDS: Final = "1 to 64 letters, digits, hyphens or underscores"
