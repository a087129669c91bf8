"""Tokens as atoms. Macros are expanded, and what prints nothing of the mathematics is dropped."""

from ....notation.escape import INVISIBLE
from ...errors import StatementError
from . import commands, constructs, joining, scripts, spacing
from .atoms import Atom, Atoms, without_gaps
from .commands import DROPPING, FONTS, SIGNS, SIZES
from .environments import environment
from .macros import DEFINERS, PREFIXES, Expander, Macros, definitions, environment_names
from .tokens import MOST_TOKENS, Stream, Token

MOST_NESTING = 50


class Layout:
    """Reads one formula from a stream. `constructs`, `scripts` and `environments` call back."""

    def __init__(self, stream: Stream, macros: Macros, is_shared: bool = False) -> None:
        """If `is_shared`, what the formula defines is added to the macros."""
        self.stream = stream
        self._expander = Expander(stream, macros if is_shared else dict(macros))
        self._depth = self._count = 0
        self.is_in_cases = False
        self.troubles: list[StatementError] = []  # Those after which reading can go on.
        self.labels: list[Token] = []  # Each has the label for its text.

    def formula(self, opener: Token) -> Atoms:
        """All of the stream."""
        atoms = self.display(opener, "")
        if self.troubles:
            raise self.troubles[0]
        return atoms

    def display(self, opener: Token, closer: str | None) -> Atoms:
        """With no closer, the environment that comes next. See `troubles` afterwards."""
        try:
            return self._outer_environment() if closer is None else self.read(opener, closer)
        except StatementError as error:
            raise (self.troubles[0] if self.troubles else error) from None

    def read(self, opener: Token, closer: str, font: str = "") -> Atoms:
        """Up to the closer, which is taken too, or else to the end of the stream."""
        self._depth += 1
        if self._depth > MOST_NESTING:
            opener.place.refuse(f"this is nested over {MOST_NESTING} deep. Name its parts")
        row: list[Atom] = []
        while (token := self.next()) and token.text != closer:
            if token.text in commands.SWITCHES:
                font = commands.SWITCHES[token.text]
            elif token.text.startswith(("}", "\\end{", "\\]", "$")):
                if closer and token.text != "}":
                    break
                token.place.refuse(f"this {token.text} closes nothing. Remove it, or open it")
            else:
                self.add(row, token, font)
        if closer and not (token and token.text == closer):
            opener.place.refuse(f"a {opener.text} is not closed. Add the {closer}")
        self._depth -= 1
        return joining.with_words(joining.divided(row))

    def _outer_environment(self) -> Atoms:
        """It may be of the paper's own making, with other commands before the known one."""
        while (token := self.next()) and not token.text.startswith("\\begin{"):
            pass
        assert token
        return tuple(environment(self, [], token, ""))

    def next(self) -> Token | None:
        """An environment's start or end is one token here."""
        while token := self._expander.next():
            self._count += 1
            if self._count > MOST_TOKENS:
                token.place.refuse(f"this formula has over {MOST_TOKENS:,} tokens. Split it")
            if token.text not in ("\\begin", "\\end"):
                return token
            name = self.stream.word(token)
            token = token._replace(text=environment_names(name)[token.text == "\\end"])
            if name in commands.LAYOUTS or not self._expander.expand(token):
                return token._replace(is_final=True)
        return None

    def argument(self, owner: Token, font: str = "") -> Atoms:
        opener, closer = owner._replace(text="{"), owner._replace(text="}")
        tokens = self.stream.argument(owner)
        if len(tokens) == 1 and (tokens[0].text in FONTS or tokens[0].text in commands.ACCENTS):
            tokens += [opener, *self.stream.argument(tokens[0]), closer]  # As in \hat\mathbf{x}.
        self.stream.push([*tokens, closer])
        return without_gaps(self.read(opener, "}", font))

    def add(self, row: list[Atom], token: Token, font: str) -> None:
        text, stream = token.text, self.stream
        if text in scripts.MARKS:
            scripts.add_script(self, row, token, font)
        elif text == "{" and row and stream.sees("^", "_"):
            stream.push(stream.up_to("}", token))  # As in A{^T}.
        elif text == "{":
            scripts.add_group(self, row, token, self.read(token, "}", font))
        elif joining.is_digit(token):
            joining.add_number(row, stream, token, font)
        elif text in commands.LETTERS or (len(text) == 1 and text.isalpha()):
            row.append(joining.letter(token, font))
        elif text in SIGNS:
            side = commands.SIDES.get(text, "")
            joining.add_atom(row, Atom("sign", SIGNS[text], token.place, side=side))
        elif text in SIZES:
            row += constructs.delimiter(self, token)
        elif text in FONTS or text in commands.TEXTS:
            scripts.add_group(self, row, token, constructs.styled(self, token, font))
        elif text in ("&", *spacing.ROW_ENDS, *commands.GAPS):
            row.append(spacing.gap(stream, token))
        elif text in spacing.SPACES:
            row += spacing.run_of_spaces(stream, token)
        elif text.startswith("\\begin{"):
            row += environment(self, row, token, font)
        elif text in DROPPING or text in commands.BRACES:
            constructs.add_decoration(self, row, token, font)
        elif text == "\\label":
            self.labels.append(token._replace(text=stream.word(token) or " "))
        elif text in DEFINERS:
            self._expander.macros.update(definitions(token, stream, self._expander.macros))
        elif text in ("\\kern", "\\mkern", "\\mskip"):
            spacing.skip_length(stream)
        elif text not in commands.SILENT and text not in PREFIXES and not INVISIBLE.match(text):
            row += constructs.structure(self, token, font)
