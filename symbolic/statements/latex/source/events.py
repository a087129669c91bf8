"""What a document holds for us: directives, the displays that they ask for, and their scopes."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from ...errors import StatementError
from .atoms import Atoms
from .layout import Layout
from .macros import Macros
from .tokens import Place, Stream, Text, Token

MOST_BYTES = 20_000_000
KINDS = ("scalar", "integer", "vector", "matrix", "function", "sequence", "random")
WORDS = (*KINDS, "given", "check", "define", "timeout", "reset")
# Those that take no formula, and how to write each.
_BARE = {
    "check": "`check` or `check refuted`, before the display",
    "define": "`define` before the display, or `given` before a formula",
    "reset": "`reset`",
}
_LONE_FORMULA = re.compile(r"\s*\$(?=[^$\n]*(?:[=<>]|\\[lg]e))[^$\n]+\$[., \t]*\n[ \t]*\n")
_LIKE_A_DIRECTIVE = re.compile(r"\s*([A-Za-z]{6,10})\s*([:：]?)\s*([A-Za-z]*)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Directive:
    word: str
    rest: str
    place: Place
    macros: Macros

    @property
    def awaits_a_display(self) -> bool:
        return self.word in ("check", "define") or (self.word == "given" and not self.rest)

    def atoms(self, text: str) -> Atoms:
        rows = text.replace("$", " ").replace("\n", "\\\\ ")
        layout = Layout(Stream(Text(rows, self.place)), self.macros)
        return layout.formula(Token(self.word, self.place))

    def refuse_unanswered(self) -> None:
        self.place.refuse(
            f"no display follows this `{self.word}`. Put it just before \\[, $$, or an "
            "environment such as equation or align"
        )

    def refuse_an_inline_formula(self, text: str, end: int) -> None:
        """One that is a paragraph of its own, just after this, was meant as the display."""
        if self.awaits_a_display and _LONE_FORMULA.match(text, end):
            self.place.refuse(
                f"the formula after this `{self.word}` is inline, so it would be passed over. "
                "Make it a display, with $$"
            )

    def refuse_unknown_display(self, place: Place) -> None:
        """A later display must not be taken for the one that was meant."""
        place.refuse(
            f"this follows a `{self.word}`, but is in no display that is known. Put the directive "
            "just before \\[, $$, or an environment such as equation or align"
        )


@dataclass(frozen=True)
class Display:
    asker: Directive
    atoms: Atoms
    labels: list[Token]
    place: Place
    troubles: list[StatementError]  # If there are any, the atoms mean nothing.


@dataclass(frozen=True)
class Boundary:
    """The start or the end of an environment."""

    opens: bool


Event = Directive | Display | Boundary


class WatchedStream(Stream):
    def on_comment(self, comment: Token) -> None:
        if directive_in(comment.text.lstrip("%"), comment.place, {}):
            comment.place.refuse("a directive cannot stand inside a formula. Put it before that")


def directive_in(comment: str, place: Place, macros: Macros) -> Directive | None:
    """None for a comment that is not meant for us. A misspelt directive is refused."""
    if not (match := _LIKE_A_DIRECTIVE.fullmatch(comment)):
        return None
    name, colon, word, rest = match.groups()
    word, rest = word.lower(), rest.strip()
    if name.lower() != "covarify" or not colon:
        is_near = difflib.SequenceMatcher(None, name.lower(), "covarify").ratio() >= 0.8
        is_a_command = word == "check" and rest not in ("", "refuted")
        if is_near and word in WORDS and (colon or not is_a_command):
            place.refuse(f"write `covarify: {word}` if this is a directive")
        return None
    if word not in WORDS:
        near = difflib.get_close_matches(word, WORDS, n=1)
        fix = f"Did you mean {near[0]}?" if near else f"The directives are {', '.join(WORDS)}"
        place.refuse(f"`{word or rest[:20]}` is no directive. {fix}")
    rest = re.sub(r"(?<!\\)%.*", "", rest).strip()
    if word in _BARE and rest.rstrip(".") not in ("", "refuted" * (word == "check")):
        place.refuse(f"`{rest[:40]}` cannot follow `{word}`. Write {_BARE[word]}")
    if word == "given" and rest.endswith(","):
        place.refuse("this `given` ends with a comma. Start each line with `covarify: given`")
    return Directive(word, rest, place, macros)


def text_of(file: Path, blamed: Place) -> str:
    """A character that is not UTF-8 matters only in a formula, where it is refused."""
    if file.stat().st_size > MOST_BYTES:
        blamed.refuse(f"{file.name} has over {MOST_BYTES // 10**6} MB. Split it")
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text[:1000]:
        blamed.refuse(f"{file.name} is not text in UTF-8. Save it as that")
    return text
