"""An error in a user's file, without the frames of our own machinery."""

import traceback

from ..claims import ClaimError
from ..symbolic.statements.errors import ContradictoryHypotheses, StatementError

_TRUTH_FIX = (
    "Python's `and`, `or`, `not`, `if` and chains such as 0 < x < 1 cannot take symbols: "
    "write And(0 < x, x < 1), Or(...), Not(...) or Piecewise(...) from sympy"
)


def explain(error: BaseException) -> str:
    """An error in a claim file: the lines that led to it, Python's message, and any known fix."""
    frames = [
        frame
        for frame, (running, _) in zip(
            traceback.extract_tb(error.__traceback__),
            traceback.walk_tb(error.__traceback__),
            strict=False,
        )
        if not _is_machinery(running.f_globals.get("__name__", ""))
    ]
    lines = [f"{frame.filename}, line {frame.lineno}: {frame.line}" for frame in frames[-5:]]
    if isinstance(error, SystemExit):
        lines.append(f"it called sys.exit({error.code!r}), which ends it with nothing checked")
    elif isinstance(error, ClaimError | StatementError | ContradictoryHypotheses):
        lines.append(str(error))
    else:
        lines.append("".join(traceback.format_exception_only(error)).rstrip())
    if isinstance(error, TypeError) and "truth value of" in str(error):
        lines.append(_TRUTH_FIX)
    if isinstance(error, SyntaxError | ValueError) and any(
        sign in str(error) for sign in ("null bytes", "utf-8", "UTF-8", "encoding")
    ):
        lines.append("save the file as UTF-8")
    return "\n".join(lines)


def _is_machinery(module: str) -> bool:
    package = module.partition(".")[0]
    ours = package in ("covarify", "importlib", "sympy") or package.startswith("_frozen_")
    return ours and not module.startswith("covarify.proofs")
