"""A paper's own commands: reading their definitions, and putting their bodies in their place."""

from collections.abc import Callable
from dataclasses import dataclass

from .commands import FRACTIONS, LETTERS, SIGNS, WORDS
from .tokens import Place, Stream, Text, Token

MOST_EXPANDED = 100_000
PREFIXES = ("\\global", "\\long", "\\outer", "\\protected")
# Whatever a class or a package makes of these, they keep their part in a document.
_FIXED = {"\\begin", "\\end", "\\[", "\\]", "\\\\", "\\label", "\\tag", "\\input", "\\include"}
_IN_EVERY_PAPER = {*LETTERS, *SIGNS, *WORDS, *FRACTIONS}


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] = ()
    count: int = 0
    default: tuple[Token, ...] | None = None  # Of the first argument, if that is optional.
    takes_star: bool = False
    trouble: str = ""  # Why it cannot be expanded.

    @property
    def spelling(self) -> tuple[int, tuple[str, ...]]:
        return self.count, tuple(token.text for token in self.body)


Macros = dict[str, Macro]
Definitions = list[tuple[str, Macro]]


def environment_names(name: str) -> tuple[str, str]:
    """The macros that stand for the start and the end of a paper's own environment."""
    return f"\\begin{{{name}}}", f"\\end{{{name}}}"


class Expander:
    """Expands macros in a stream, up to a limit that stops one that uses itself."""

    def __init__(self, stream: Stream, macros: Macros) -> None:
        self.stream, self.macros, self._spent = stream, macros, 0
        self._start: tuple[Text, int] | None = None

    def start_anew(self, source: Text) -> None:
        """Count from zero, if the text has been read on since the last time."""
        if self._start != (source, source.position):
            self._start, self._spent = (source, source.position), 0

    def next(self) -> Token | None:
        """The next token that is no macro."""
        while (token := self.stream.next()) and self.expand(token):
            pass
        return token

    def expand(self, token: Token) -> bool:
        macro = None if token.is_final else self.macros.get(token.text)
        if macro is None:
            return False
        if macro.trouble:
            token.place.refuse(f"{token.text} {macro.trouble}")
        if macro.takes_star:
            self.stream.takes("*")
        arguments = []
        if macro.default is not None:
            given = self.stream.optional(token)
            arguments.append(list(macro.default) if given is None else given)
        arguments += [self.stream.argument(token) for _ in range(macro.count - len(arguments))]
        tokens = self._filled(macro, arguments, token)
        self.stream.push(tokens)
        return True

    def _filled(self, macro: Macro, arguments: list[list[Token]], call: Token) -> list[Token]:
        tokens: list[Token] = []
        body = iter(macro.body)
        for token in body:
            following = next(body, token) if token.text == "#" else token
            number = "123456789".find(following.text) if token.text == "#" else -1
            is_argument = 0 <= number < len(arguments)
            tokens += arguments[number] if is_argument else [following._replace(place=call.place)]
            if self._spent + len(tokens) >= MOST_EXPANDED:
                call.place.refuse(
                    f"{call.text} expands to over {MOST_EXPANDED:,} tokens. "
                    "Does its definition use itself?"
                )
        self._spent += len(tokens) + 1
        return tokens


def definitions(command: Token, stream: Stream, macros: Macros) -> Definitions:
    """What one of `DEFINERS` defines. Its arguments are taken from the stream."""
    found = DEFINERS[command.text](command, stream, macros)
    return [(name, macro) for name, macro in found if name[:1] == "\\" and name not in _FIXED]


def _tokens(text: str, place: Place) -> list[Token]:
    return list(iter(Stream(Text(text, place)).next, None))


def _parameters(command: Token, stream: Stream) -> tuple[int, tuple[Token, ...] | None]:
    count = "".join(token.text for token in stream.optional(command) or ())
    default = stream.optional(command) if count else None
    return max(0, "0123456789".find(count)), None if default is None else tuple(default)


def _name(command: Token, stream: Stream) -> str:
    stream.takes("*")
    return stream.word(command)


def _command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, parameters = _name(command, stream), _parameters(command, stream)
    macro = Macro(tuple(stream.argument(command)), *parameters)
    is_taken = name in macros or name in _IN_EVERY_PAPER
    return [] if command.text == "\\providecommand" and is_taken else [(name, macro)]


def _environment(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, parameters = _name(command, stream), _parameters(command, stream)
    start, end = tuple(stream.argument(command)), tuple(stream.argument(command))
    return list(zip(environment_names(name), (Macro(start, *parameters), Macro(end)), strict=True))


def _primitive(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, pattern = stream.word(command), ""
    while (token := stream.next()) and token.text != "{":
        pattern += token.text
    body = tuple(stream.up_to("}", token or command._replace(text="{")))
    if not "#1#2#3#4#5#6#7#8#9".startswith(pattern):
        return [(name, Macro(trouble="has delimited arguments. Define it with \\newcommand"))]
    if command.text in ("\\edef", "\\xdef") and any(each.text in macros for each in body):
        return [(name, Macro(trouble=f"is made by {command.text}. Define it with \\newcommand"))]
    return [(name, Macro(body, len(pattern) // 2))]


def _copy(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = stream.word(command)
    stream.takes("=")
    if (other := stream.next()) is None:
        return []
    return [(name, macros.get(other.text) or Macro((other._replace(is_final=True),)))]


def _operator(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, text = _name(command, stream), stream.argument(command)
    *start, end = _tokens("\\operatorname{}", command.place)
    return [(name, Macro((*start, *text, end)))]


def _delimiters(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, has_body = _name(command, stream), command.text.endswith("X")
    count = max(1, _parameters(command, stream)[0])
    left, right = stream.argument(command), stream.argument(command)
    body = stream.argument(command) if has_body else _tokens("#1", command.place)
    # Its first argument is a size, which means nothing.
    body = [
        token._replace(text=str(int(token.text) + 1))
        if before.text == "#" and token.text in "12345678"
        else token
        for before, token in zip([command, *body], body, strict=False)
    ]
    opens, closes = _tokens("\\left\\right", command.place)
    return [(name, Macro((opens, *left, *body, closes, *right), count + 1, (), takes_star=True))]


def _document_command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, kinds, body = stream.word(command), stream.word(command), stream.argument(command)
    if kinds.strip("m"):
        return [(name, Macro(trouble=f"has arguments of the kinds {kinds}. Only m is read"))]
    return [(name, Macro(tuple(body), len(kinds)))]


DEFINERS: dict[str, Callable[[Token, Stream, Macros], Definitions]] = {
    **dict.fromkeys(("\\newcommand", "\\renewcommand", "\\providecommand"), _command),
    **dict.fromkeys(("\\DeclareRobustCommand", "\\newrobustcmd", "\\renewrobustcmd"), _command),
    **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), _environment),
    **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), _primitive),
    **dict.fromkeys(("\\let", "\\NewCommandCopy", "\\LetLtxMacro"), _copy),
    **dict.fromkeys(("\\DeclarePairedDelimiter", "\\DeclarePairedDelimiterX"), _delimiters),
    **{f"\\{x}DocumentCommand": _document_command for x in ("New", "Renew", "Declare")},
    "\\DeclareMathOperator": _operator,
}
