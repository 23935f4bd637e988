"""The mistakes that a user can make, and the hint that goes with a mistyped name."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The user's input is wrong. The message gives the file, the place, the cause and the fix."""


class ConfigError(InputError):
    """The experiment's config is wrong."""


class TableError(InputError):
    """A table cannot be read, or does not hold what is asked of it."""


class FormulaError(InputError):
    """An equation's text cannot be read."""


class RunFolderError(InputError):
    """A run folder cannot be opened or written."""


class SettingError(InputError):
    """A model's setting is wrong; `setting` names it, so that a config can point to its line."""

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


def suggest(name: object, valid: Iterable[str]) -> str:
    """Return a sentence with the nearest valid name or, if none is near, the valid names."""
    names = list(valid)
    folded = {candidate.casefold(): candidate for candidate in names}
    if near := get_close_matches(str(name).casefold(), folded, n=1):
        return f"Did you mean {folded[near[0]]!r}?"
    shown = ", ".join(map(repr, names[:30])) + (", ..." if len(names) > 30 else "")
    return f"Choose from: {shown}." if names else "There is none to choose from."
