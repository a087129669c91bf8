"""A .tex file, with those that it includes, as events. Nothing in it is ever run."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import StatementError
from .commands import DISPLAYS, GRIDS, RELATIONS, SIGNS
from .events import Boundary, Directive, Display, Event, WatchedStream, directive_in, text_of
from .inclusions import INPUTS, PACKAGES, Inclusions
from .layout import Layout
from .macros import DEFINERS, PREFIXES, Expander, Macro, definitions, environment_names
from .scopes import Scopes
from .tokens import Place, Text, Token

_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "alltt", "filecontents")
_INLINE_VERBATIM = re.compile(r"\*?(?:\{[^}\n]*\}|(\S).*?\1)")
_STRUCTURE = {"\\begin", "\\end", "\\[", "\\]", "$$", *INPUTS}
_TAKES_AN_ARGUMENT = re.compile(r"(?:\\[A-Za-z@]+\*?|[}\]])\s*(?:%.*\s*)?\Z")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")


class TexScanner:
    def __init__(self, file: Path, name: str) -> None:
        """`name` is what to call the file in a message."""
        self._stream = WatchedStream(Text(text_of(file, Place(name, 1)), Place(name, 1)))
        self._scopes = Scopes(self._stream)
        self._macros = self._scopes.macros
        self._files = Inclusions(file, name, self._stream, self._macros)
        self._expander = Expander(self._stream, self._macros)
        self._waiting: tuple[Directive, int] | None = None  # With the depth that it stands at.
        self._unchecked: tuple[Text, int] | None = None  # Where an open \[ or $$ started.
        self._is_inline = self._is_global = False
        self.included = self._files.included

    def events(self) -> Iterator[Event]:
        while True:
            if self._stream.source:  # No expansion is under way, so none is running away.
                self._expander.start_anew(self._stream.source)
            if not (token := self._stream.next_or_comment(skips_prose=not self._waiting)):
                break
            if token.text[0] == "%":
                yield from self._comment(token)
            elif token.text in ("\\begin", "\\end"):
                name = self._stream.word(token)
                if (token.text, name) == ("\\end", "document") and not self._stream.texts[1:]:
                    break
                yield from self._begin(token, name) if token.text == "\\begin" else self._end(name)
            elif token.text in ("\\[", "$$") and self._waiting and not self._is_inline:
                yield self._display(token, "\\]" if token.text == "\\[" else "$$")
            else:
                self._prose(token)
            self._is_global = token.text == "\\global" or (
                self._is_global and token.text in PREFIXES
            )
        if self._waiting:
            self._waiting[0].refuse_unanswered()

    def _prose(self, token: Token) -> None:
        text, source = token.text, self._stream.source
        if text in ("$", "\\(", "\\)"):
            self._is_inline = not self._is_inline if text == "$" else text == "\\("
        elif text in ("\\[", "\\]", "$$") and not self._is_inline:
            opens = text == "\\[" or (text == "$$" and not self._is_in_an_unchecked_display())
            self._unchecked = (source, source.position) if source and opens else None
        elif text in ("{", "\\begingroup"):
            self._scopes.open("argument" if text == "{" and self._is_an_argument() else "{", token)
        elif text in ("}", "\\endgroup"):
            self._scopes.close("{", "argument", only_innermost=True)
        elif self._waiting and not self._is_inline and SIGNS.get(text) in RELATIONS:
            self._waiting[0].refuse_unknown_display(token.place)
        elif token.is_command:
            self._command(token)

    def _is_an_argument(self) -> bool:
        """Of the brace that was just read, as far as the text before it shows."""
        source = self._stream.source
        if source is None:
            return True
        end = source.position - 1
        return bool(_TAKES_AN_ARGUMENT.search(source.text, max(0, end - 200), end))

    def _is_in_an_unchecked_display(self) -> bool:
        if self._unchecked is None:
            return False
        source, start = self._unchecked
        is_here = source is self._stream.source
        return is_here and not _PARAGRAPH.search(source.text, start, source.position - 1)

    def _comment(self, token: Token) -> Iterator[Event]:
        if directive := directive_in(token.text.lstrip("%"), token.place, self._macros):
            if self._scopes.is_in_a_display or self._is_in_an_unchecked_display():
                self._stream.on_comment(token)
            if source := self._stream.source:
                directive.refuse_an_inline_formula(source.text, source.position)
            if directive.awaits_a_display:
                if self._waiting:
                    self._waiting[0].refuse_unanswered()
                self._waiting = directive, self._scopes.environments
            self._is_inline, self._unchecked = False, None
            yield directive

    def _begin(self, token: Token, name: str) -> Iterator[Event]:
        start, end = environment_names(name)
        macro = self._macros.get(start, Macro())
        body = "".join(each.text for each in macro.body)
        is_a_display = name in DISPLAYS or any(f"\\begin{{{x}}}" in body for x in DISPLAYS)
        if name.rstrip("*") in (*_VERBATIM, "math"):
            if source := self._stream.source:
                source.skip_past(end)
        elif self._waiting and is_a_display:
            self._stream.push([token, *(token._replace(text=each) for each in f"{{{name}}}")])
            yield self._display(token._replace(text=start), None)
        elif self._waiting and body.startswith(("\\[", "$$")):
            self._expander.expand(token._replace(text=start))
        else:
            self._scopes.open(name, token)
            self._scopes.doubt_what_it_defines(macro)
            yield Boundary(opens=True)

    def _end(self, name: str) -> Iterator[Event]:
        before = self._scopes.environments
        self._scopes.close(name)
        after = self._scopes.environments
        if self._waiting and self._waiting[1] > after:
            self._waiting[0].refuse_unanswered()
        yield from [Boundary(opens=False)] * (before - after)

    def _display(self, opener: Token, closer: str | None) -> Display:
        assert self._waiting
        layout = Layout(self._stream, self._macros)
        atoms = layout.display(opener, closer)
        asker, self._waiting = self._waiting[0], None
        return Display(asker, atoms, layout.labels, opener.place, layout.troubles)

    def _command(self, token: Token) -> None:
        text, source = token.text, self._stream.source
        if text in DEFINERS:
            self._define(token)
        elif text in INPUTS:
            self._files.input(token)
        elif text in PACKAGES:
            self._files.packages(token)
        elif text in ("\\verb", "\\lstinline", "\\url", "\\href") and source:
            found = _INLINE_VERBATIM.match(source.text, source.position)
            source.position = found.end() if found else source.position
        elif text == "\\endinput" and source and not self._scopes.is_in_a_conditional:
            source.position = len(source.text)
        elif text in self._macros and not token.is_final and not self._files.is_in_a_package:
            self._use(token, self._macros[text])
        else:
            self._scopes.follow_conditional(token)

    def _use(self, token: Token, macro: Macro) -> None:
        """In prose, a macro is expanded only if it shapes the document, or hides its argument."""
        hides = macro.count > 0 and all(each.text != "#" for each in macro.body)
        matters = not macro.trouble and (hides or self._has_structure(macro, {token.text}))
        if matters and (self._waiting or not macro.count or self._stream.sees("{", "[")):
            with self._stream.keeping_comments():
                self._expander.expand(token)
        else:
            self._scopes.doubt_what_it_defines(macro)

    def _has_structure(self, macro: Macro, seen: set[str]) -> bool:
        """Whether it starts or ends more than a matrix, by itself or by its first command."""
        while not any(each.text in _STRUCTURE for each in macro.body):
            first = macro.body[0].text if macro.body else ""
            if first in seen or first not in self._macros:
                return False
            seen.add(first)
            macro = self._macros[first]
        body = "".join(each.text for each in macro.body)
        return bool(self._waiting) or not any(f"\\begin{{{name}}}" in body for name in GRIDS)

    def _define(self, token: Token) -> None:
        is_global = self._is_global or token.text in ("\\gdef", "\\xdef")
        try:
            found = definitions(token, self._stream.to_the_end_of_the_file(), self._macros)
        except StatementError:
            # A package may build its definitions in ways that only TeX can follow.
            if not self._files.is_in_a_package:
                raise
        else:
            for name, macro in found:
                self._scopes.define(name, macro, is_global)
