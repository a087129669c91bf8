"""A Markdown file as events. Directives are HTML comments, and code is passed over."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt

from ...errors import StatementError
from .commands import DISPLAYS
from .events import Directive, Display, Event, directive_in, text_of
from .layout import Layout
from .macros import DEFINERS, Macros, definitions
from .tokens import Place, Stream, Text, Token

_ENVIRONMENTS = "|".join(map(re.escape, DISPLAYS))
_START = re.compile(
    rf"<!--|\$\$|\\\[|\\begin\{{(?:{_ENVIRONMENTS})\}}|\\.|`+|~~~+|\$(?=[^$\n]*[^$\s]\$|\s*\\)",
    re.DOTALL,
)
_ENDS = {"<!--": "-->", "\\[": "\\]"}
_QUOTED = re.compile(r"(?:[ \t]*>)*")


class MarkdownScanner:
    def __init__(self, file: Path, name: str) -> None:
        """`name` is what to call the file in a message."""
        self._text, self._name = text_of(file, Place(name, 1)), name
        self._starts = [0, *(match.end() for match in re.finditer("\n", self._text))]
        self._macros: Macros = {}
        self.included: set[Path] = set()

    def events(self) -> Iterator[Event]:
        waiting: Directive | None = None
        for opener, content, place in self._pieces():
            if opener == "<!--":
                for offset, text in enumerate(re.split(r"\n(?=\s*covarify\s*:)", content)):
                    here = place._replace(line=place.line + offset)
                    if directive := directive_in(text, here, self._macros):
                        if waiting and directive.awaits_a_display:
                            waiting.refuse_unanswered()
                        waiting = directive if directive.awaits_a_display else waiting
                        yield directive
            elif waiting and opener != "$":
                layout = Layout(Stream(Text(content, place)), self._macros)
                atoms = layout.read(Token(opener, place))
                if any(atom.kind != "gap" for atom in atoms):  # Or else it only defines macros.
                    yield Display(waiting, atoms, layout.labels, place)
                    waiting = None
            elif "\\" in content:
                self._define(Stream(Text(content, place)))
        if waiting:
            waiting.refuse_unanswered()

    def _define(self, stream: Stream) -> None:
        """As in MathJax, a definition in any formula holds for the rest of the page."""
        while token := stream.next_or_comment(skips_prose=True):
            if token.text in DEFINERS:
                with suppress(StatementError):
                    self._macros.update(definitions(token, stream, self._macros))

    def _pieces(self) -> Iterator[tuple[str, str, Place]]:
        """Each comment and formula: how it opens, its content, and where that starts."""
        text, position = self._text, 0
        parser = MarkdownIt("commonmark").disable("inline")
        blocks = (x for x in parser.parse(text) if x.type in ("fence", "code_block") and x.map)
        code = {line: block for block in blocks for line in range(*block.map or (0,))}
        unclosed: set[str] = set()
        while found := _START.search(text, position):
            line, opener, position = (
                bisect_right(self._starts, found.start()),
                found[0],
                found.end(),
            )
            block = code.get(line - 1)
            if block and block.map and block.type == "fence":
                if block.info.strip() in ("math", "{math}"):
                    yield "$$", block.content, Place(self._name, block.map[0] + 2)
                position = ([*self._starts[block.map[1] : block.map[1] + 1], len(text)])[0]
                continue
            closer = _ENDS.get(opener) or opener.replace("\\begin", "\\end")
            if (len(opener) == 2 and opener[0] == "\\" != opener[1] and closer == opener) or block:
                continue
            end = -1 if closer in unclosed or opener == "\\\\" else text.find(closer, position)
            if end < 0:
                unclosed.add(closer)
            elif opener[0] in "`~":
                position = position if "\n\n" in text[position:end] else end + len(closer)
            else:
                is_environment = opener.startswith("\\begin")
                content = (
                    text[found.start() : end + len(closer)]
                    if is_environment
                    else text[position:end]
                )
                if opener == "$" and ("<!--" in content or not any(x in content for x in DEFINERS)):
                    position = position if "<!--" in content else end + 1
                    continue
                if ">" in (_QUOTED.match(text, self._starts[line - 1]) or [""])[0]:
                    content = re.sub(rf"\n{_QUOTED.pattern}", "\n", content)
                if opener != "<!--" and re.search(r"<!--\s*covarify", content):
                    continue  # An opener that was never closed must not hide a directive.
                position = end + len(closer)
                yield opener, content, Place(self._name, line)
