"""What is raised for code that cannot be read, and the line that it points to."""

import importlib
import linecache
import os
import sys
import traceback
from collections.abc import Iterable
from typing import Any

from ..symbolic.learning import rules
from ..symbolic.learning.rules.hidden_state import INSTALLED, is_installed
from ..symbolic.learning.rules.hidden_state import RANDOMNESS as RANDOMNESS
from ..symbolic.statements.errors import StatementError

_OURS = tuple(os.path.dirname(os.path.realpath(x)) + os.sep for x in (__file__, rules.__file__))
_PLUMBING = tuple(
    os.sep + os.path.join(*parts) + os.sep
    for parts in (
        ("jax",),
        ("jaxlib",),
        ("numpy",),
        ("sympy",),
        ("torch", "utils"),
        ("torch", "_dynamo"),
    )
)
Frames = Iterable[tuple[str, int | None]]


class Unreadable(Exception):
    """An operation has no reading. The tracer that catches it knows the line."""


class Mismatch(StatementError):
    """The real code and the rule that was read from it took different steps."""


def refusal(reason: object, frames: Frames = ()) -> StatementError:
    """`frames` has a file and a line for each call, the innermost first."""
    return StatementError(f"cannot read the optimiser: {reason}{place(frames)}")


def failure(error: Exception) -> StatementError:
    """The refusal for what was raised while the optimiser's code ran."""
    text = str(error).strip().partition("\n")[0]
    reason = error if isinstance(error, Unreadable) else f"it raised {type(error).__name__}: {text}"
    return refusal(reason, frames_of(error))


def place(frames: Frames) -> str:
    """The innermost line of the optimiser, and the user's own line if that is in a library."""
    lines: list[str] = []
    for name, number in frames:
        is_package = any(folder in name for folder in INSTALLED)
        if not name:
            continue
        if os.path.realpath(name).startswith(_OURS):
            if lines:
                break
        elif is_package and (lines or any(folder in name for folder in _PLUMBING)):
            continue
        elif is_package or not is_installed(name):
            text = linecache.getline(name, number or 0).strip()
            lines.append(f"\n  at {name}, line {number}" + (f": {text}" if text else ""))
            if not is_package:
                break
    return "".join(lines)


def frames_of(error: BaseException) -> Frames:
    calls = traceback.walk_tb(error.__traceback__)
    return [(frame.f_code.co_filename, line) for frame, line in calls][::-1]


def frames_here() -> list[tuple[str, int | None]]:
    calls = traceback.walk_stack(sys._getframe(1))
    return [(frame.f_code.co_filename, line) for frame, line in calls]


def library(name: str) -> Any:
    """The module of an extra, which has the same name."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(
            f"cv.Rule.from_{name} needs {name}, which cannot be imported ({error}). "
            f"Install it with: pip install {name}"
        ) from error
