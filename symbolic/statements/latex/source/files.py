"""Which files are documents, and which of a folder's are papers to check."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import StatementError
from .events import Directive
from .markdown import MarkdownScanner
from .tex import TexScanner

Scanner = TexScanner | MarkdownScanner


def scanner_of(file: Path, name: str) -> Scanner:
    """`name` is what to call the file in a message."""
    return (TexScanner if file.suffix.lower() == ".tex" else MarkdownScanner)(file, name)


def papers_among(files: Sequence[Path]) -> list[Path]:
    """Those that have a directive, or include one that has, and are no part of another."""
    mentions = {file for file in files if b"covarify" in file.read_bytes().lower()}
    has_parts = any(file.suffix.lower() == ".tex" for file in mentions)
    papers, parts = [], set[Path]()
    for file in files:
        if file not in mentions and not (has_parts and file.suffix.lower() == ".tex"):
            continue
        has_directive, included = False, set[Path]()
        try:
            scanner = scanner_of(file, file.name)
            included = scanner.included
            for event in scanner.events():
                has_directive |= isinstance(event, Directive)
        except StatementError:
            has_directive |= not mentions.isdisjoint([file, *included])
        if has_directive:
            papers.append(file)
            parts |= included - {file}
    return [file for file in papers if file not in parts] or papers
