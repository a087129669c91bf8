"""Tokens as a tree, by a table of precedence. Nothing recurses, and nothing is run."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NoReturn

from .matrices import NORMS
from .names import is_built_in, is_run_of_letters
from .tokens import Source, Token, plain_name

MOST_NESTING = 150
MOST_DEPTH = 3000
CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER = range(9)
# How tightly each operator binds. To add one, give it a row here and a case in `to_terms`.
_INFIX = {
    **dict.fromkeys(("if", "implies", "iff"), CHOICE),
    **{"or": OR, "and": AND, "+": SUM, "-": SUM, "**": POWER},
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "⪯", "⪰", "≺", "≻"), COMPARISON),
    **dict.fromkeys(("*", "/", "@", "⊗", "⊙"), PRODUCT),
}
_PREFIX = {"not": NOT, "+": SIGN, "-": SIGN, "root": SIGN}
_MARKS = ("transpose", "inverse", "inverse_transpose", "pseudoinverse", "superscript", "prime")
_CLOSERS = {"(": ")", "[": "]", "bar": "bar", "norm": "norm", "⟨": "⟩"}
_NABLAS = ("gradient", "hessian")
_STARTS = ("name", "number", "root", "not", "(", "[", "⟨", *_NABLAS)
_PROSE = ("in", "is", "for", "where", "when", "whenever", "given", "with", "such", "let", "then")
COMMA = "a comma cannot stand here. Write 0.5 for 0,5; join claims with `and`, or repeat --given"


_BRACKET_IT = "write (a if condition else b), and bracket any `not` in a sum"


@dataclass(frozen=True, eq=False)
class Node:
    """A "leaf", "prefix", "mark", "call" or "group", or a "chain" of parts with `signs` between.

    An "entry" has a matrix and indices, a "map" a body, a name and a matrix, and a "nabla" a call,
    or else a body and a name.
    """

    form: str
    token: Token
    parts: tuple["Node", ...] = ()
    signs: tuple[Token, ...] = ()  # For a call, its primes and dot. For bars, their subscript.

    @property
    def level(self) -> int | None:
        return _INFIX[self.token.kind] if self.form == "chain" else None

    @property
    def word(self) -> str:
        return self.token.text if self.form == "leaf" else ""

    def is_group(self, opener: str) -> bool:
        return self.form == "group" and self.token.kind == opener


# It yields the level of each expression that it needs next, and is sent that expression.
Parsing = Generator[int, Node, Node]


def parse(source: Source, tokens: list[Token]) -> Node:
    """The syntax tree. The parser's levels are generators on a stack, so depth is no limit."""
    parser = _Parser(source, tokens)
    stack = [parser.expression(CHOICE)]
    node: Node | None = None
    while stack:
        try:
            level = stack[-1].send(node) if node else next(stack[-1])
            stack.append(parser.expression(level))
            node = None
        except StopIteration as finished:
            node = finished.value
            stack.pop()
        if len(stack) > MOST_DEPTH:
            source.refuse(0, "it is nested too deeply. Name its parts with variables, or use SymPy")
    parser.close(None)
    assert node is not None
    return node


class _Parser:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self._source, self._tokens = source, tokens
        self._place = 0
        self._open: list[str] = []

    @property
    def _next(self) -> str:
        return self._tokens[self._place].kind if self._place < len(self._tokens) else ""

    @property
    def _word(self) -> str:
        return self._tokens[self._place].text if self._next == "name" else ""

    def _take(self) -> Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def _refuse(self, reason: str) -> NoReturn:
        self._source.refuse(self._tokens[min(self._place, len(self._tokens) - 1)].start, reason)

    def expression(self, least: int) -> Parsing:
        """As much as binds at least this tightly."""
        if self._next not in _PREFIX:
            node = yield from self._value()
        elif self._next == "not" and least > NOT:
            self._refuse(_BRACKET_IT)
        else:
            sign = self._take()
            node = Node("prefix", sign, ((yield _PREFIX[sign.kind]),))
        while (level := _INFIX.get(self._next, -1)) >= least:
            parts, signs = [node], []
            while _INFIX.get(self._next) == level:
                signs.append(self._take())
                if signs[-1].kind == "if":
                    parts.append((yield OR))
                    if self._next != "else":
                        self._refuse(_BRACKET_IT)
                    self._take()
                # A power and a choice take all that follows them, so they group to the right.
                parts.append((yield {POWER: SIGN, CHOICE: CHOICE}.get(level, level + 1)))
            node = Node(
                "chain", signs[-1 if level in (SUM, PRODUCT) else 0], tuple(parts), tuple(signs)
            )
        return node

    def _value(self) -> Parsing:
        """A name, a number or a bracket, with the marks and the arguments that follow it."""
        if self._next in _CLOSERS:
            node = yield from self._bracket()
        elif self._next in _NABLAS:
            node = yield from self._nabla()
        elif self._next in ("name", "number"):
            node = Node("leaf", self._take())
        elif not self._next:
            self._refuse("a value is missing after this")
        elif self._place and "".join(x.text for x in self._tokens[self._place - 1 :][:2]) == "=<":
            self._refuse("write <=")
        else:
            is_if = self._next == "if"
            self._refuse(
                "write p => q for if p then q" if is_if else "a value is missing before this"
            )
        while self._next and not (self._word == "for" and self._open[-1:] == ["["]):
            _check_after_value(self._source, self._tokens, self._place, bool(self._open))
            if self._next in _MARKS:
                node = Node("mark", self._take(), (node,))
            elif self._next == "[":
                indices = yield from self._bracket()
                if indices.form == "map":
                    self._source.refuse(indices.token.start, "an operator is missing: put * here")
                node = Node("entry", indices.token, (node, *indices.parts))
            elif self._next in ("(", "entrywise"):
                function, primes = (
                    (node, ()) if node.form == "leaf" else (node.parts[0], (node.token,))
                )
                if function.form != "leaf":
                    self._refuse("an operator is missing: put * before the bracket")
                signs = (*primes, self._take()) if self._next == "entrywise" else primes
                node = Node("call", function.token, (yield from self._bracket()).parts, signs)
            else:
                break
        return node

    def _nabla(self) -> Parsing:
        """∇f(y), or ∇_x(...)."""
        sign = self._take()
        name = self._take() if self._word else None
        if name and name.text[0] != "_" and self._next == "(":
            call = Node("call", name, (yield from self._bracket()).parts)
            return Node("nabla", sign, (call,))
        if not name or name.text[0] != "_" or not name.text[1:].isidentifier() or self._next != "(":
            self._source.refuse(
                sign.start, f"write {sign.text}f(x) for a function, or {sign.text}_x(...) in full"
            )
        variable = Node("leaf", Token("name", name.text[1:], name.start + 1))
        return Node("nabla", sign, ((yield from self._bracket()), variable))

    def _bracket(self) -> Parsing:
        if len(self._open) == MOST_NESTING:
            self._refuse(f"over {MOST_NESTING} brackets are open. Use SymPy")
        self._open.append(self._next)
        opener, parts, form = self._take(), [(yield CHOICE)], "group"
        if self._word == "for":
            self._take()
            name = self._take() if self._word else None
            if not name or self._word != "in":
                self._refuse("write [u^2 for u in A] to apply a formula to each entry")
            self._take()
            parts, form = [*parts, Node("leaf", name), (yield CHOICE)], "map"
        while self._next == "," and form == "group":
            self._take()
            parts.append((yield CHOICE))
        self.close(opener)
        self._open.pop()
        order = self._subscript() if opener.kind in ("bar", "norm") else ()
        return Node(form, opener, tuple(parts), order)

    def _subscript(self) -> tuple[Token, ...]:
        """What says which norm it is, without its underscore."""
        if self._next != "subscript" and not self._word.startswith("_"):
            return ()
        mark = self._take()
        text = plain_name(mark.text).removeprefix("_")
        if not text and self._next == "*":
            text = self._take().kind
        if text not in NORMS:
            self._source.refuse(mark.start, "the norms are ‖x‖, ‖x‖₁, ‖A‖₂, ‖A‖_F and ‖A‖_*")
        return (Token("subscript", text, mark.start),)

    def close(self, opener: Token | None) -> None:
        """Take the bracket that matches `opener`, or else find the end of the text."""
        if self._next == (_CLOSERS[opener.kind] if opener else ""):
            self._place += 1
        elif opener and not self._next:
            self._source.refuse(opener.start, f"this {opener.text} is not closed")
        elif self._next in _CLOSERS.values():
            fix = (
                ". Write `or` between claims, and * between factors" if self._next == "bar" else ""
            )
            fix = ". Write * between factors" if self._next == "norm" else fix
            self._refuse(f"this {self._tokens[self._place].text} matches nothing before it{fix}")
        else:
            self._refuse(COMMA if self._next == "," else _BRACKET_IT)


def _check_after_value(source: Source, tokens: list[Token], index: int, bracketed: bool) -> None:
    last, token = tokens[index - 1], tokens[index]
    between = source.text[last.start : token.start]
    if len(f"{between}.".splitlines()) > 1 and not bracketed and token.kind in (*_STARTS, "+", "-"):
        source.refuse(
            token.start, "is this line a new claim? Join claims with `and`, or bracket a long sum"
        )
    named = last.kind == "name" or (last.kind == "prime" and tokens[index - 2].kind == "name")
    if token.kind == "subscript" or (token.kind == "entrywise" and not named):
        source.refuse(token.start, "this can only follow a name, as in x₁ or tanh.(A)")
    if token.kind not in _STARTS or token.kind == "[" or (token.kind == "(" and named):
        return
    fix = f"put * before {token.text}, and bracket a divisor or an exponent: 1/(2*x), e^(2*x)"
    if token.text in _PROSE or (last.text in _PROSE and last.kind == "name"):
        fix = "state a hypothesis apart from the claim, as in 0 < x < 1 or integer(n)"
    elif last.kind == "number" and token.kind == "number":
        fix = "write a number without spaces, and with one decimal point at most"
    elif last.text == "0" and between == "0" and token.text[0] in "xXbBoO" and token.text[1:]:
        fix = "write numbers in decimal digits"
    elif last.kind == "number" and token.text == "j":
        fix += ". There are no imaginary numbers"
    elif last.kind == "name" and is_built_in(last.text):
        example = f"{last.text}({token.text if token.kind == 'name' else '2*x'})"
        source.refuse(token.start, f"bracket the whole argument of {last.text}, as in {example}")
    elif last.kind == "number" and is_run_of_letters(token.text):
        fix = f"write {last.text}*{'*'.join(token.text)}, or {last.text}*{token.text} for one name"
    elif last.kind == "name":
        fix = f"write {last.text}*{token.text} for a product, or {last.text}(...) for a function"
    elif token.kind == "(":
        fix = "put * before the bracket, or write a power of a function as sin(x)^2"
    source.refuse(token.start, f"an operator is missing: {fix}")
