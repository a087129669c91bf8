"""The `covarify` command. Each module in COMMANDS has `configure(parser)` and `run(options)`."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from .terminal import UsageError, complain


class _OnDemand:
    """A module of this package, which is only imported once it is used."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self._name}")

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self.module, attribute)


COMMANDS = {name: _OnDemand(name) for name in ("check", "show", "prove", "replay", "rules")}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The result is 0 if all is as expected, 1 if not, and 2 for bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if words[:1] == ["prove"]:
            words = COMMANDS["prove"].shielded(words)
        options = _options(words)
        code: int = COMMANDS[options.command].run(options)
    except UsageError as error:
        complain(str(error))
        return 2
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    return code


def _options(words: list[str]) -> argparse.Namespace:
    """If the first word is a command, nothing else is loaded, and an error shows its own usage."""
    if words and words[0] in COMMANDS:
        module = COMMANDS[words[0]].module
        parser = argparse.ArgumentParser(prog=f"covarify {words[0]}", description=module.__doc__)
        module.configure(parser)
        return parser.parse_args(words[1:], argparse.Namespace(command=words[0]))
    return _parser().parse_args(words)


def _parser() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        prog="covarify", description="Machine-check theorems about learning rules."
    )
    parser.add_argument("--version", action="version", version=f"covarify {version('covarify')}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        module = command.module
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    return parser
