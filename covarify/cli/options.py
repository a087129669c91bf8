"""Arguments that several commands take."""

import argparse
import ast
import os
import re
from collections.abc import Callable
from pathlib import Path

from ..runner.files import BUNDLED, claim_files_under
from ..runner.parent import TIMEOUT
from ..runner.pool import MOST_JOBS_BY_DEFAULT, default_jobs

_MOST_SECONDS = 1_000_000
_MOST_JOBS = 256


def existing(text: str) -> Path:
    path = Path(text).expanduser()
    if not text or not path.exists():
        raise argparse.ArgumentTypeError(f"there is no file or folder {text!r}")
    return path


def seconds(text: str) -> float:
    if not 0 < float(text) <= _MOST_SECONDS:
        raise argparse.ArgumentTypeError(f"give seconds above 0, and at most {_MOST_SECONDS}")
    return float(text)


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from 1 to {most}")
        return int(text)

    return count


def add_selection(parser: argparse.ArgumentParser, things: str, example: str) -> None:
    """Which things to run, and how many at once."""
    parser.add_argument(
        "-k",
        dest="selected",
        type=selection,
        metavar="EXPR",
        help=f"only {things} whose names match, as in '{example}'",
    )
    parser.add_argument(
        "-j",
        dest="jobs",
        type=count_up_to(_MOST_JOBS),
        default=default_jobs(),
        metavar="N",
        help=f"{things} to run at once (default: one for each core, up to {MOST_JOBS_BY_DEFAULT})",
    )


def add_claim_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=existing,
        metavar="PATH",
        help="papers in LaTeX or Markdown, Python files with claims, or folders of them "
        "(default: the bundled proofs)",
    )
    add_timeout(parser, "claim", ". For a longer search in a paper, add `covarify: timeout S`")


def add_timeout(parser: argparse.ArgumentParser, thing: str, advice: str = "") -> None:
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=TIMEOUT,
        metavar="S",
        help=f"seconds allowed for each {thing}, and to import each file (default: %(default)g)"
        + advice,
    )


def cache_folder(text: str) -> Path:
    path = Path(text).expanduser()
    if not text or os.path.isfile(path):
        raise argparse.ArgumentTypeError(f"{text!r} is no folder: name one, which need not exist")
    return path


def add_cache(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cache",
        type=cache_folder,
        metavar="DIR",
        help="keep certificates in DIR, and replay them in place of a search",
    )


def claim_files(options: argparse.Namespace) -> list[Path]:
    return claim_files_under(options.paths or [BUNDLED])


def selection(expression: str) -> Callable[[str], bool]:
    """A test on names, from parts of names joined by `and`, `or`, `not` and brackets."""
    words: list[str] = []

    def placeholder(match: re.Match[str]) -> str:
        if match[0] in ("and", "or", "not"):
            return match[0]
        words.append(match[0].casefold())
        return str(len(words) - 1)

    def holds(node: ast.expr, name: str) -> bool:
        match node:
            case ast.Constant(value=int(index)):
                return words[index] in name
            case ast.UnaryOp(op=ast.Not()):
                return not holds(node.operand, name)
            case ast.BoolOp():
                truths = [holds(value, name) for value in node.values]
                return all(truths) if isinstance(node.op, ast.And) else any(truths)
        raise SyntaxError

    try:
        source = re.sub(r"[^\s()]+", placeholder, " ".join(expression.split()))
        tree = ast.parse(source, mode="eval").body
        holds(tree, "")
    except (SyntaxError, RecursionError, MemoryError):
        raise argparse.ArgumentTypeError(
            f"cannot read {expression!r}: join parts of names as in 'theorem and not printed'"
        ) from None
    return lambda name: holds(tree, name.casefold())
