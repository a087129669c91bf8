"""A .tex file, with those that it includes, as events. Nothing in it is ever run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import StatementError
from .commands import ACCENTS, DISPLAYS, FONTS, LETTERS, SIGNS, WORDS
from .events import MOST_BYTES, Boundary, Directive, Display, Event, directive_in, text_of
from .layout import Layout
from .macros import DEFINERS, PREFIXES, Expander, Macro, Macros, definitions, environment_names
from .tokens import Place, Stream, Text, Token

MOST_FILES, MOST_DEPTH = 2000, 20
_INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport")
_PACKAGES = ("\\usepackage", "\\RequirePackage", "\\documentclass", "\\LoadClass")
_VERBATIM = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "alltt", "filecontents")
_STRUCTURE = {"\\begin", "\\end", "\\[", "\\]", "$$", *_INPUTS}
_CONDITIONAL = re.compile(r"\\if(?!(?:f|thenelse)$)[A-Za-z@]*")
_TAKES_BRACES = re.compile(r"\\if(?:def(?!ined)|undef|cs(?!name)|bool|toggle|str|num.|dim.|blank)")
_DOUBTFUL = "is defined again under a condition, so its meaning is unclear. Define it once"


@dataclass
class _Group:
    """An environment, a pair of braces or a conditional, and what it hides of the macros."""

    kind: str  # An environment's name, "{", "argument" or "if".
    hidden: dict[str, Macro | None] = field(default_factory=dict)
    is_known: bool = False  # For a conditional: that this branch is the one taken.


class _Watched(Stream):
    def on_comment(self, comment: Token) -> None:
        if directive_in(comment.text.lstrip("%"), comment.place, {}):
            comment.place.refuse("a directive cannot stand inside a formula. Put it before that")


class TexScanner:
    def __init__(self, file: Path, name: str) -> None:
        """`name` is what to call the file in a message."""
        self._folder, self._named_folder = file.parent.resolve(), os.path.dirname(name)
        self._macros: Macros = {}
        self._stream = _Watched(Text(text_of(file, Place(name, 1)), Place(name, 1)))
        self._groups: list[_Group] = []
        self._flags = {"\\iftrue": True, "\\iffalse": False}
        self._waiting: tuple[Directive, int] | None = None  # With the depth that it stands at.
        self._is_inline = self._is_global = False
        self._entered = self._bytes = 0
        self._expander = Expander(self._stream, self._macros)
        self.included: set[Path] = set()

    def events(self) -> Iterator[Event]:
        before = Token("", Place(""))
        while token := self._stream.next_or_comment(skips_prose=True):
            text = token.text
            if text[0] == "%":
                yield from self._comment(token)
            elif text in ("\\begin", "\\end"):
                name = self._stream.word(token)
                if (text, name) == ("\\end", "document") and not self._stream.texts[1:]:
                    break
                yield from (self._begin if text == "\\begin" else self._end)(token, name)
            elif text in ("\\[", "$$") and self._waiting and not self._is_inline:
                yield self._display(token, "\\]" if text == "\\[" else "$$")
            elif text == "$":
                self._is_inline = not self._is_inline
            elif text in ("{", "\\begingroup"):
                is_bare = text != "{" or self._stands_alone()
                self._groups.append(_Group("{" if is_bare else "argument"))
            elif text in ("}", "\\endgroup"):
                self._close("{", "argument", only_innermost=True)
            elif token.is_command:
                self._is_global = before.text in PREFIXES and (
                    self._is_global or before.text == "\\global"
                )
                self._command(token)
            before = token
        if self._waiting:
            self._waiting[0].refuse_unanswered()

    def _stands_alone(self) -> bool:
        """Whether the brace that was just read is no argument, as far as its line shows."""
        texts = self._stream.texts
        line = (
            texts[-1].text[max(0, texts[-1].position - 200) : texts[-1].position - 1]
            if texts
            else ""
        )
        return not re.search(r"(?:\\[A-Za-z@]+\*?|[}\]])\s*(?:%.*\s*)?\Z", line)

    def _comment(self, token: Token) -> Iterator[Event]:
        if directive := directive_in(token.text.lstrip("%"), token.place, self._macros):
            if any(group.kind in DISPLAYS for group in self._groups):
                self._stream.on_comment(token)
            if directive.awaits_a_display:
                if self._waiting:
                    self._waiting[0].refuse_unanswered()
                self._waiting = directive, self._environments()
            self._is_inline = False
            yield directive

    def _environments(self) -> int:
        return sum(group.kind not in ("{", "argument", "if") for group in self._groups)

    def _begin(self, token: Token, name: str) -> Iterator[Event]:
        start = token._replace(text=environment_names(name)[0])
        if name.rstrip("*") in _VERBATIM:
            self._skip_past(environment_names(name)[1])
        elif self._waiting and (name in DISPLAYS or self._opens_a_display(start.text)):
            self._stream.push([token, *(token._replace(text=each) for each in f"{{{name}}}")])
            yield self._display(start, "")
        else:
            self._groups.append(_Group(name))
            yield Boundary(opens=True)

    def _opens_a_display(self, name: str) -> bool:
        body = "".join(token.text for token in self._macros.get(name, Macro()).body)
        return any(f"\\begin{{{each}}}" in body for each in DISPLAYS)

    def _end(self, token: Token, name: str) -> Iterator[Event]:
        before = self._environments()
        self._close(name)
        if self._waiting and self._waiting[1] > self._environments():
            self._waiting[0].refuse_unanswered()
        yield from [Boundary(opens=False)] * (before - self._environments())

    def _display(self, opener: Token, closer: str) -> Display:
        assert self._waiting
        layout = Layout(self._stream, dict(self._macros))
        atoms = layout.read(opener, closer) if closer else layout.environment()
        asker, self._waiting = self._waiting[0], None
        return Display(asker, atoms, layout.labels, opener.place)

    def _close(self, *kinds: str, only_innermost: bool = False) -> None:
        """A closer that matches nothing is left to LaTeX to complain of."""
        for at in reversed(range(len(self._groups))):
            if self._groups[at].kind in kinds:
                closed = self._groups[at:] if "if" not in kinds else [self._groups[at]]
                del self._groups[at : at + len(closed)]
                for group in reversed(closed):
                    self._restore(group)
                return
            if only_innermost and self._groups[at].kind != "if":
                return

    def _restore(self, group: _Group) -> None:
        for name, earlier in group.hidden.items():
            now = self._macros.pop(name, None)
            if group.kind in ("argument", "if"):
                # Whether the definition holds from here on depends on what TeX would run.
                is_new = earlier is None and not _is_standard(name)
                is_same = earlier is not None and now and earlier.spelling == now.spelling
                earlier = now if is_new or is_same else Macro(trouble=_DOUBTFUL)
            if earlier:
                self._macros[name] = earlier

    def _command(self, token: Token) -> None:
        text, macro = token.text, self._macros.get(token.text)
        if text in DEFINERS:
            self._define(token)
        elif text in _INPUTS:
            self._input(token)
        elif text in _PACKAGES:
            self._stream.optional(token)
            suffix = ".sty" if "ackage" in text else ".cls"
            for name in reversed(self._stream.word(token).split(",")):
                file = self._inside(name + suffix)
                if file and file.is_file() and file not in self.included:
                    self._enter(token, file)
        elif text in ("\\verb", "\\lstinline", "\\url", "\\href") and self._stream.texts:
            source = self._stream.texts[-1]
            found = re.compile(r"\*?(?:\{[^}\n]*\}|(\S).*?\1)").match(source.text, source.position)
            source.position = found.end() if found else source.position
        elif (
            text == "\\endinput"
            and self._stream.texts
            and "if" not in (x.kind for x in self._groups)
        ):
            self._stream.texts[-1].position = len(self._stream.texts[-1].text)
        elif macro and not token.is_final and any(each.text in _STRUCTURE for each in macro.body):
            if not (macro.trouble or self._is_in_a_package) and (self._waiting or not macro.count):
                self._expander.expand(token)
        else:
            self._conditional(token)

    @property
    def _is_in_a_package(self) -> bool:
        return any(text.start.file.endswith((".sty", ".cls")) for text in self._stream.texts)

    def _define(self, token: Token) -> None:
        # A package may build its definitions in ways that only TeX can follow.
        with suppress(*[StatementError] * self._is_in_a_package):
            is_global = self._is_global or token.text in ("\\gdef", "\\xdef")
            for name, macro in definitions(
                token, self._stream.to_the_end_of_the_file(), self._macros
            ):
                groups = [x for x in self._groups if x.kind != "document" and not x.is_known]
                if groups and (not is_global or groups[-1].kind == "if"):
                    earlier = self._macros.get(name)
                    is_again = name in groups[-1].hidden and groups[-1].kind == "if"
                    if is_again and earlier and earlier.spelling != macro.spelling:
                        macro = replace(macro, trouble=_DOUBTFUL)
                    groups[-1].hidden.setdefault(name, earlier)
                self._macros[name] = macro

    def _conditional(self, token: Token) -> None:
        """Both branches count, but for \\iffalse, \\iftrue and the flags of \\newif."""
        text = token.text
        flag = re.fullmatch(r"\\([A-Za-z@]+)(true|false)", text)
        if text == "\\newif":
            self._flags[self._stream.word(token)] = False
        elif flag and f"\\if{flag[1]}" in self._flags and text not in self._flags:
            self._flags[f"\\if{flag[1]}"] = flag[2] == "true"
            if any(
                group.kind in ("if", "argument") and not group.is_known for group in self._groups
            ):
                del self._flags[f"\\if{flag[1]}"]
        elif self._is_a_conditional(text):
            truth = self._flags.get(text)
            if truth is not False or self._skip_branch() == "\\else":
                self._groups.append(_Group("if", is_known=truth is not None))
        elif text in ("\\else", "\\fi"):
            innermost = next((x for x in reversed(self._groups) if x.kind == "if"), None)
            if innermost and text == "\\else" and innermost.is_known:
                text = self._skip_branch()
            if text == "\\fi":
                self._close("if")

    def _is_a_conditional(self, text: str) -> bool:
        is_primitive = _CONDITIONAL.fullmatch(text) and not _TAKES_BRACES.match(text)
        return text in self._flags or bool(is_primitive and text not in self._macros)

    def _skip_branch(self) -> str:
        depth = 0
        while token := self._stream.next_or_comment(skips_prose=True):
            if token.text in ("\\else", "\\fi") and not depth:
                return token.text
            depth += self._is_a_conditional(token.text) - (token.text == "\\fi")
        return ""

    def _skip_past(self, end: str) -> None:
        if self._stream.texts:
            self._stream.texts[-1].skip_past(end)

    def _input(self, token: Token) -> None:
        source = self._stream.texts[-1] if self._stream.texts else None
        bare = source and re.compile(r"[\w./-]+").match(source.text, source.position)
        if source and bare and source.text[: source.position].rstrip().endswith(token.text):
            name, source.position = bare[0], bare.end()
        else:
            name = "/".join(self._path(token) for _ in range(1 + ("import" in token.text)))
        here = os.path.relpath(os.path.dirname(token.place.file) or ".", self._named_folder or ".")
        options = [f"{start}{name}{end}" for start in ("", f"{here}/") for end in (".tex", "")]
        for file in map(self._inside, options):
            if file and os.path.isfile(file):
                return self._enter(token, file)
        if not self._is_in_a_package:
            if not all(map(self._inside, options)):
                token.place.refuse(f"{name} is outside the paper's folder. Move it inside")
            token.place.refuse(
                f"there is no file {name} to {token.text[1:]}. Add it, or mend the name"
            )

    def _path(self, command: Token) -> str:
        tokens = Stream(*self._stream.argument(command))
        expanded = iter(Expander(tokens, self._macros).next, None)
        return "".join(" " * each.is_spaced + each.text for each in expanded).strip(' "')

    def _inside(self, name: str) -> Path | None:
        """The file of that name, unless it, or a link on the way, leads out of the folder."""
        file = Path(os.path.realpath(self._folder / name.replace("\0", "")))
        return file if file.is_relative_to(self._folder) else None

    def _enter(self, token: Token, file: Path) -> None:
        name = os.path.join(self._named_folder, file.relative_to(self._folder))
        open_files = [os.path.normpath(text.start.file) for text in self._stream.texts]
        if os.path.normpath(name) in open_files or len(open_files) > MOST_DEPTH:
            token.place.refuse(f"{file.name} includes itself, or lies over {MOST_DEPTH} files deep")
        text = text_of(file, token.place)
        self._entered, self._bytes = self._entered + 1, self._bytes + len(text)
        if self._entered > MOST_FILES or self._bytes > MOST_BYTES:
            token.place.refuse(
                f"the paper includes over {MOST_FILES:,} files, or {MOST_BYTES // 10**6} MB. "
                "Check its parts one by one"
            )
        self.included.add(file)
        self._stream.push([Text(text, Place(name, 1))])


def _is_standard(name: str) -> bool:
    return name in (*SIGNS, *FONTS, *WORDS, *LETTERS, *ACCENTS)
