"""Undo the escapes in a logged path."""

import re
from urllib.parse import unquote

SERVER_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\(["\\])')


def percent_decode(text: str) -> str:
    """Decode once. A bad escape stays as it is, and bytes that are not UTF-8 become U+FFFD."""
    return unquote(SERVER_ESCAPE.sub(lambda m: f"%{m[1]}" if m[1] else m[2], text))
