"""TeX's tokens, each with its place, from files and from the macros that are being expanded."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from ....notation.escape import printable
from ...errors import StatementError

MOST_TOKENS = 100_000
_NOT_PROSE = re.compile(r"[\\%${}]")
_PRIVATE = re.compile(r"@[A-Za-z@]*")  # A package's own commands have @ in their names.


class Place(NamedTuple):
    """A line of a file, or, with no line, what to call a formula that came alone."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def error(self, reason: str) -> StatementError:
        return StatementError(printable(f"{self}: {reason}"))

    def refuse(self, reason: str) -> NoReturn:
        raise self.error(reason) from None


class Token(NamedTuple):
    text: str  # A character, a command with its backslash, or a comment with its %.
    place: Place
    is_spaced: bool = False
    is_final: bool = False  # `\let` copied it, so a later definition does not change it.

    @property
    def is_command(self) -> bool:
        return self.text[0] == "\\"


class Text:
    """A text that is being read, and how far."""

    def __init__(self, text: str, start: Place) -> None:
        self.text, self.start, self.position = text, start, 0
        self._walker = LatexWalker(text, LatexContextDb())
        self._state = self._walker.make_parsing_state()
        self._breaks = [match.end() for match in re.finditer("\n", text)] if start.line else []

    def next(self, skips_prose: bool) -> Token | None:
        if skips_prose:
            found = _NOT_PROSE.search(self.text, self.position)
            self.position = found.start() if found else len(self.text)
        try:
            while (token := self._read()).arg == "\n\n":
                self.position = token.pos + token.len
        except LatexWalkerEndOfStream:
            self.position = len(self.text)
            return None
        self.position = token.pos + token.len
        text = {"macro": "\\", "comment": "%"}.get(token.tok, "") + token.arg
        if token.tok == "macro" and (tail := _PRIVATE.match(self.text, token.pos + len(text))):
            text, self.position = text + tail[0], tail.end()
        elif text == "\\@" and (tail := _PRIVATE.match(self.text, token.pos + 1)):
            text, self.position = "\\" + tail[0], tail.end()
        line = self.start.line + bisect_right(self._breaks, token.pos)
        is_spaced = self.text[token.pos - 1 : token.pos].isspace()
        return Token(text, Place(self.start.file, line), is_spaced)

    def _read(self) -> Any:
        return self._walker.get_token(self.position, environments=False, parsing_state=self._state)

    def skip_past(self, end: str) -> None:
        found = self.text.find(end, self.position)
        self.position = len(self.text) if found < 0 else found + len(end)


class Stream:
    """Tokens in order. What is put back, and a file that is entered, come first."""

    def __init__(self, *sources: Text | Token) -> None:
        self._stack = list(reversed(sources))
        self._keeps_comments = False

    @property
    def source(self) -> Text | None:
        """The text that the next token comes from, unless a macro or a look ahead has it."""
        return self._stack[-1] if self._stack and isinstance(self._stack[-1], Text) else None

    @property
    def texts(self) -> list[Text]:
        """Those that are open, the innermost last."""
        return [each for each in self._stack if isinstance(each, Text)]

    def to_the_end_of_the_file(self) -> "Stream":
        """The same tokens, but none from after the file that is being read."""
        return type(self)(self.source) if self.source else self

    def push(self, sources: Sequence[Text | Token]) -> None:
        self._stack += reversed(sources)

    def next_or_comment(self, skips_prose: bool = False) -> Token | None:
        while self._stack:
            if isinstance(top := self._stack[-1], Token):
                self._stack.pop()
                return top
            if token := top.next(skips_prose):
                return token
            self._stack.pop()
        return None

    def next(self) -> Token | None:
        while (token := self.next_or_comment()) and token.text[0] == "%":
            self.on_comment(token)
        return token

    def on_comment(self, comment: Token) -> None:
        """Called for a comment in the middle of a formula or a definition."""

    @contextmanager
    def keeping_comments(self) -> Iterator[None]:
        """For an argument that is prose, and will be read again with its directives."""
        self._keeps_comments = True
        try:
            yield
        finally:
            self._keeps_comments = False

    def sees(self, *texts: str) -> bool:
        token = self.next_or_comment()
        self.push([token] if token else [])
        return token is not None and token.text in texts

    def takes(self, text: str, if_spaced: bool = True) -> bool:
        token = self.next()
        is_it = token is not None and token.text == text and (if_spaced or not token.is_spaced)
        if token and not is_it:
            self.push([token])
        return is_it

    def argument(self, owner: Token) -> list[Token]:
        """One token, or all that is in a pair of braces."""
        token = self.next()
        if token is None or token.text == "}":
            owner.place.refuse(f"{owner.text} lacks an argument")
        return self.up_to("}", token) if token.text == "{" else [token]

    def optional(self, owner: Token) -> list[Token] | None:
        return self.up_to("]", owner._replace(text="[")) if self.takes("[") else None

    def word(self, owner: Token) -> str:
        return "".join(token.text for token in self.argument(owner))

    def up_to(self, closer: str, opener: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        following = self.next_or_comment if self._keeps_comments else self.next
        while (token := following()) and depth >= 0 and len(tokens) < MOST_TOKENS:
            if token.text == closer and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        opener.place.refuse(f"a {opener.text} is not closed. Add the {closer}")
