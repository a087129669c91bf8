"""A Markdown file as events. Directives are HTML comments, and code is passed over."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt

from ...errors import StatementError
from .commands import DISPLAYS
from .events import Directive, Display, Event, WatchedStream, directive_in, text_of
from .layout import Layout
from .macros import DEFINERS, Macros, definitions
from .tokens import Place, Stream, Text, Token

_ENVIRONMENTS = "|".join(map(re.escape, DISPLAYS))
_START = re.compile(
    rf"<!--|\$\$|\\?\\\[|\\begin\{{(?:{_ENVIRONMENTS})\}}|(?P<escape>\\.)|`+|~~~+"
    r"|\$(?=[^$\n]*[^$\s]\$|\s*\\)|(?P<other>^(?:%+|\[//\]: *#) *[(\"]?covarify *:)",
    re.DOTALL | re.MULTILINE,
)
_ENDS = {"<!--": "-->", "\\[": "\\]", "\\\\[": "\\\\]"}
_INDENTED = "an indented $$"
_ADMONITION = re.compile(r"^(?:!!!|\?\?\?\+?) +\w", re.MULTILINE)
_OPTION = re.compile(r"^:[a-z]+:.*", re.MULTILINE)
_BLANK, _COMMENT, _DIRECTIVE = map(re.compile, (r"\n\n", "<!--", r"<!-+\s*covarify"))
# What authors type to get a formula past Markdown unharmed. A \\ is listed so that it stays whole.
_UNESCAPED = {"\\\\": "\\\\", "\\_": "_", "\\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
_ESCAPED = re.compile("|".join(map(re.escape, _UNESCAPED)))
_QUOTED = re.compile(r"(?:[ \t]*>)*")


class MarkdownScanner:
    def __init__(self, file: Path, name: str) -> None:
        """`name` is what to call the file in a message."""
        self._text, self._name = text_of(file, Place(name, 1)), name
        self._starts = [0, *(match.end() for match in re.finditer("\n", self._text))]
        self._macros: Macros = {}
        self._unclosed: set[str] = set()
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
                        after = self._starts[min(here.line, len(self._starts) - 1)]
                        directive.refuse_an_inline_formula(self._text, after)
                        waiting = directive if directive.awaits_a_display else waiting
                        yield directive
            elif waiting and opener == _INDENTED:
                place.refuse("Markdown shows this indented $$ as code. Remove the indent")
            elif waiting and opener != "$":
                layout = Layout(WatchedStream(Text(content, place)), self._macros, is_shared=True)
                atoms = layout.display(Token(opener, place), "")
                if any(atom.kind != "gap" for atom in atoms):  # Or else it only defines macros.
                    yield Display(waiting, atoms, layout.labels, place, layout.troubles)
                    waiting = None
            elif any(each in content for each in DEFINERS):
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
        # Under an admonition, indented lines are no code.
        rules = ["inline", "code"] if _ADMONITION.search(text) else ["inline"]
        tokens = MarkdownIt("commonmark").disable(rules).parse(text)
        blocks = (x for x in tokens if x.type in ("fence", "code_block") and x.map)
        code = {line: block for block in blocks for line in range(*block.map or (0,))}
        while found := _START.search(text, position):
            place = Place(self._name, bisect_right(self._starts, found.start()))
            block, position = code.get(place.line - 1), found.end()
            if block and block.map and block.type == "fence":
                if block.info.strip() in ("math", "{math}"):
                    yield "$$", _OPTION.sub("", block.content), Place(self._name, block.map[0] + 2)
                position = ([*self._starts[block.map[1] : block.map[1] + 1], len(text)])[0]
            elif block:
                yield from [(_INDENTED, "", place)] * (found[0] == "$$")
            elif found["other"]:
                place.refuse("in Markdown, write a directive as <!-- covarify: ... -->")
            elif not found["escape"] and (end := self._end(found)):
                position = end
                if (content := self._content(found, end, place)) is not None:
                    yield found[0], content, place

    def _end(self, found: re.Match[str]) -> int | None:
        """The position after what closes it. An opener that is never closed hides nothing."""
        closer = _closer(found[0])
        end = -1 if closer in self._unclosed else self._text.find(closer, found.end())
        if end < 0:
            self._unclosed.add(closer)
            return None
        hidden = _BLANK if closer[0] in "`~" else _COMMENT if closer == "$" else _DIRECTIVE
        is_open = closer != "-->" and hidden.search(self._text, found.end(), end)
        return None if is_open else end + len(closer)

    def _content(self, found: re.Match[str], end: int, place: Place) -> str | None:
        opener = found[0]
        if opener[0] in "`~":
            return None
        content = self._text[found.end() : end - len(_closer(opener))]
        if opener == "<!--":
            content = content.strip("-")
        elif opener.startswith("\\begin"):
            content = found.string[found.start() : end]
        if ">" in (_QUOTED.match(self._text, self._starts[place.line - 1]) or [""])[0]:
            content = re.sub(rf"\n{_QUOTED.pattern}", "\n", content)
        return _ESCAPED.sub(lambda each: _UNESCAPED[each[0]], content)


def _closer(opener: str) -> str:
    return _ENDS.get(opener) or opener.replace("\\begin", "\\end")
