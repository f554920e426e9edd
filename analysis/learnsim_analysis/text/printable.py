"""Users' text, made safe to show."""

import re


def printable(text: str) -> str:
    """With escapes for control characters, which could end a comment or steer a terminal, and for
    the surrogates that stand for stray bytes in a file name."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)
