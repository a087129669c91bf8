"""Printing. Users' text is never read as markup, and its control characters are spelled out."""

import os
import sys
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from ..symbolic.notation.escape import printable


class UsageError(Exception):
    """The command cannot be carried out as it was given."""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        silence(self.file)


def silence(stream: IO[str]) -> None:
    """Its reader has gone, as after `| head`. The work goes on, since reports may be due."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def console_on(stream: IO[str]) -> Console:
    return _Console(file=stream, soft_wrap=True)


def say(console: Console, text: str, style: str = "") -> None:
    """Print the text, with its first word in the style."""
    safe = Text("\n".join(map(printable, text.expandtabs(4).split("\n"))))
    safe.highlight_regex(r"^\s*\S+", style)
    console.print(safe)


def complain(message: str) -> None:
    say(console_on(sys.stderr), f"covarify: {message}", "bold red")


def progress_on(console: Console) -> Progress:
    """A line that shows what is running, in a terminal only."""
    return Progress(
        BarColumn(bar_width=20),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        # Older versions of rich print a blank line even when it is disabled.
        console=console if console.is_terminal else Console(quiet=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    )
