"""Which macros hold at a point of a .tex file, as its groups and conditionals open and close."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from .commands import ACCENTS, DISPLAYS, FONTS, FRACTIONS, LETTERS, SIGNS, WORDS
from .macros import DEFINERS, Macro, Macros
from .tokens import Stream, Token

MOST_GROUPS = 255  # As in TeX.
_CONDITIONAL = re.compile(r"\\if(?!(?:f|thenelse)$)[A-Za-z@]*")
_TAKES_BRACES = re.compile(r"\\if(?:def(?!ined)|undef|cs(?!name)|bool|toggle|str|num.|dim.|blank)")
_DOUBTFUL = Macro(
    trouble="is defined again under a condition, or by another command, so its meaning is "
    "unclear. Define it once"
)
_STANDARD = {*SIGNS, *FONTS, *WORDS, *LETTERS, *ACCENTS, *FRACTIONS}


@dataclass
class _Group:
    """An environment, a pair of braces or a conditional, and what it hides of the macros."""

    kind: str  # An environment's name, "{", "argument" or "if".
    is_known: bool = False  # For a conditional: that this branch is the one taken.
    hidden: dict[str, Macro | None] = field(default_factory=dict)


class Scopes:
    def __init__(self, stream: Stream) -> None:
        self.macros: Macros = {}
        self._stream = stream
        self._groups: list[_Group] = []
        self._flags = {"\\iftrue": True, "\\iffalse": False}

    @property
    def environments(self) -> int:
        """How many are open."""
        return sum(group.kind not in ("{", "argument", "if") for group in self._groups)

    @property
    def is_in_a_display(self) -> bool:
        return any(group.kind in DISPLAYS for group in self._groups)

    @property
    def is_in_a_conditional(self) -> bool:
        return any(group.kind == "if" for group in self._groups)

    def open(self, kind: str, token: Token, is_known: bool = False) -> None:
        if len(self._groups) >= MOST_GROUPS:
            token.place.refuse(
                f"over {MOST_GROUPS} groups are open here. Close those that are done"
            )
        self._groups.append(_Group(kind, is_known))

    def close(self, *kinds: str, only_innermost: bool = False) -> None:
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
            now = self.macros.pop(name, None)
            if group.kind in ("argument", "if"):
                # Whether the definition holds from here on depends on what TeX would run.
                is_new = earlier is None and name not in _STANDARD
                is_same = earlier is not None and now and earlier.spelling == now.spelling
                earlier = now if is_new or is_same else _DOUBTFUL
            if earlier:
                self.macros[name] = earlier

    def define(self, name: str, macro: Macro, is_global: bool = False) -> None:
        groups = (x for x in reversed(self._groups) if x.kind != "document" and not x.is_known)
        group = next(groups, None)
        if group and (not is_global or group.kind == "if"):
            earlier = self.macros.get(name)
            is_again = name in group.hidden and group.kind == "if"
            if is_again and earlier and earlier.spelling != macro.spelling:
                macro = replace(macro, trouble=_DOUBTFUL.trouble)
            group.hidden.setdefault(name, earlier)
        self.macros[name] = macro

    def doubt_what_it_defines(self, macro: Macro) -> None:
        """For a macro that is used in prose, where its body is not run."""
        texts = [token.text for token in macro.body if token.text not in ("{", "*")]
        for definer, name in pairwise(texts):
            is_known = name in self.macros or name in _STANDARD
            if definer in DEFINERS and definer != "\\providecommand" and is_known:
                self.define(name, _DOUBTFUL)

    def follow_conditional(self, token: Token) -> None:
        """Both branches count, but for \\iffalse, \\iftrue and the flags of \\newif."""
        text = token.text
        flag = re.fullmatch(r"\\([A-Za-z@]+)(true|false)", text)
        if text == "\\newif":
            self._flags[self._stream.word(token)] = False
        elif flag and f"\\if{flag[1]}" in self._flags and text not in self._flags:
            self._flags[f"\\if{flag[1]}"] = flag[2] == "true"
            if any(x.kind in ("if", "argument") and not x.is_known for x in self._groups):
                del self._flags[f"\\if{flag[1]}"]
        elif self._is_a_conditional(text):
            truth = self._flags.get(text)
            if truth is not False or self._skip_branch() == "\\else":
                self.open("if", token, is_known=truth is not None)
        elif text in ("\\else", "\\fi"):
            innermost = next((x for x in reversed(self._groups) if x.kind == "if"), None)
            if innermost and text == "\\else" and innermost.is_known:
                text = self._skip_branch()
            if text == "\\fi":
                self.close("if")

    def _is_a_conditional(self, text: str) -> bool:
        is_primitive = _CONDITIONAL.fullmatch(text) and not _TAKES_BRACES.match(text)
        return text in self._flags or bool(is_primitive and text not in self.macros)

    def _skip_branch(self) -> str:
        depth = 0
        while token := self._stream.next_or_comment(skips_prose=True):
            if token.text in ("\\else", "\\fi") and not depth:
                return token.text
            depth += self._is_a_conditional(token.text) - (token.text == "\\fi")
        return ""
