"""The leading apostrophe that keeps a spreadsheet from running a text cell as a formula."""

import re

# Text that already starts with apostrophes gets one more, so that taking one off is exact.
_RUNNABLE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def protect(text: str) -> str:
    """Return the text with a leading apostrophe if a spreadsheet would run it."""
    return f"'{text}" if _RUNNABLE.match(text) else text


def restore(text: str) -> str:
    """Undo `protect`."""
    return text[1:] if text.startswith("'") and _RUNNABLE.match(text) else text
