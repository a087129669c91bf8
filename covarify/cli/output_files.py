"""Writing reports and certificates. A file is replaced whole, or not at all."""

import contextlib
import io
import json
import os
import re
import shutil
import sys
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from ..runner.results import LoadFailure, Result
from .terminal import UsageError, silence


def check_destinations(targets: dict[str, str | None]) -> None:
    """Refuse, before any work is done, reports that could not or should not be written."""
    chosen = {option: target for option, target in targets.items() if target is not None}
    if len({Path(target).resolve() for target in chosen.values()}) < len(chosen):
        raise UsageError(f"{' and '.join(chosen)} need different places")
    for option, target in chosen.items():
        _check_destination(option, target)


def _check_destination(option: str, target: str) -> None:
    path = Path(target)
    if path.suffix.lower() == ".py":
        raise UsageError(f"{option} {target} would overwrite Python code: name the report after it")
    if path.is_dir():
        raise UsageError(f"{option} takes a file, but {target!r} is a folder")
    path.parent.mkdir(parents=True, exist_ok=True)


def save(target: str | Path, text: str) -> None:
    """Write to a file, or to standard output for "-"."""
    path = Path(target)
    if target == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except BrokenPipeError:
            silence(sys.stdout)
    elif path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
        path.write_text(text, encoding="utf-8")
    else:
        _replace(path.resolve(), text)


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def save_json(target: str | Path, content: Any, indent: int | None = None) -> None:
    save(target, json.dumps(content, indent=indent, allow_nan=False) + "\n")


def save_certificates(folder: Path, results: list[Result], unloaded: list[LoadFailure]) -> int:
    """Write NAME.json for each certificate, and count them. A repeated name gets a number.

    A claim that has none now, or whose file no longer loads, loses the one that it had.
    """
    seen: Counter[str] = Counter()

    def place(claim: str) -> Path:
        name = re.sub(r"\W", "_", claim)
        seen[name.casefold()] += 1  # Some file systems ignore case.
        count = seen[name.casefold()]
        return folder / f"{name}{f'-{count}' if count > 1 else ''}.json"

    for result in results:
        if result.certificate is None:
            remove_certificate(place(result.entry.name))
        else:
            save_json(place(result.entry.name), result.certificate)
    for failure in unloaded:
        with contextlib.suppress(OSError):
            source = Path(failure.file).read_text(encoding="utf-8", errors="replace")
            for name in dict.fromkeys(re.findall(r"^(?:def +)?(\w+) *[(=]", source, re.MULTILINE)):
                remove_certificate(place(name))
    return sum(result.certificate is not None for result in results)


def remove_certificate(path: Path) -> None:
    """Any other file of that name is the user's, and stays."""
    try:
        stored = json.loads(path.read_bytes()) if path.is_file() else None
    except (ValueError, RecursionError):
        return
    if isinstance(stored, dict) and "format" in stored and stored.keys() & {"steps", "parts"}:
        path.unlink()
