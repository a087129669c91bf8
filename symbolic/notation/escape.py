"""Users' text, made safe to print."""

import re

# Letters and marks that Python counts as printable, and that show nothing.
INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal cannot act on them."""
    spelled = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], spelled)
