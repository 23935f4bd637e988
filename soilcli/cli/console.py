"""The two consoles, and commands written for the user to paste."""

import os
import shlex
import subprocess

from rich.console import Console

# Markup is off, so that a column called `[bold]` is shown as typed.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def to_paste(*arguments: object) -> str:
    """Return a soilcli command, quoted for this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["soilcli", *map(str, arguments)])
