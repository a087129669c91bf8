"""Tokens as a tree, by Python's grammar. Python sees only stand-ins, and nothing is run.

A name, a number or a mark after a value becomes an identifier that holds its token's index.
Brackets and bars become calls, so that they stay in the tree, and `p => q` becomes `p if _ else q`.
"""

import ast
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from .names import is_built_in, is_run_of_letters
from .tokens import Source, Token

MOST_NESTING = 150
# Python's tree is as deep as a sum is long. So after this many terms a sum goes on with `|`,
# which binds just less tightly than `+`, and is read as `+`.
_RUN = 200
_MARKS = ("transpose", "inverse", "inverse_transpose", "pseudoinverse", "superscript", "prime")
_CLOSERS = {"(": ")", "[": "]", "bar": "bar"}
_STARTS = ("name", "number", "root", "not", "(", "[")
_PROSE = ("in", "is", "for", "where", "when", "whenever", "given", "with", "such", "let", "then")
COMMA = "a comma cannot stand here. Write 0.5 for 0,5; join claims with `and`, or repeat --given"


@dataclass(frozen=True)
class Tree:
    root: ast.expr
    tokens: list[Token]
    offsets: list[int]

    def token_at(self, offset: int) -> Token:
        return self.tokens[min(max(bisect_right(self.offsets, offset), 1), len(self.tokens)) - 1]

    def token(self, node: ast.expr) -> Token:
        """The token that a node is about: its mark, its operator, or else its first."""
        if isinstance(node, ast.Attribute):
            return self.tokens[int(node.attr[1:])]
        if isinstance(node, ast.BinOp):
            return self.after(node.left)
        if isinstance(node, ast.IfExp):
            return self.after(node.body)
        return self.token_at(node.col_offset)

    def after(self, node: ast.expr) -> Token:
        return self.token_at((node.end_col_offset or 0) + 1)


@dataclass
class _Bracket:
    opener: Token
    terms: int = 0


def parse(source: Source, tokens: list[Token]) -> Tree:
    pieces = _stand_ins(source, tokens)
    offsets = list(accumulate((len(piece) + 1 for piece in pieces), initial=0))
    try:
        return Tree(ast.parse(" ".join(pieces), mode="eval").body, tokens, offsets)
    except SyntaxError as error:
        token = Tree(ast.Constant(0), tokens, offsets).token_at((error.offset or 1) - 1)
        source.refuse(token.start, "write (a if condition else b), and bracket any `not` in a sum")
    except (RecursionError, MemoryError):
        source.refuse(0, "it is nested too deeply. Name its parts with variables, or use SymPy")


def _stand_ins(source: Source, tokens: list[Token]) -> list[str]:
    pieces, brackets = [], [_Bracket(Token("", "", 0))]
    after_value = False
    for index, token in enumerate(tokens):
        kind = piece = token.kind
        inner = brackets[-1]
        if after_value:
            _check_after_value(source, tokens, index, len(brackets) > 1)
        elif kind not in (*_STARTS, "+", "-", "bar"):
            swapped = index and tokens[index - 1].text + token.text == "=<"
            fix = "write <=" if swapped else "a value is missing before this"
            source.refuse(token.start, "write p => q for if p then q" if kind == "if" else fix)
        closes = after_value and kind in _CLOSERS.values()
        if closes:
            if _CLOSERS.get(brackets.pop().opener.kind) != kind:
                fix = ". Write `or` between claims, and * between factors" * (kind == "bar")
                source.refuse(token.start, f"this {token.text} matches nothing before it{fix}")
            piece = ")" if kind == "bar" else kind
        elif kind in _CLOSERS:
            brackets.append(_Bracket(token))
            if len(brackets) > MOST_NESTING + 1:
                source.refuse(token.start, f"over {MOST_NESTING} brackets are open. Use SymPy")
            piece = kind if after_value or kind == "[" else "_("
        elif kind in ("name", "number", *_MARKS):
            piece = f"{'.' * (kind in _MARKS)}t{index}"
        elif kind in ("implies", "iff", "root"):
            piece = "~" if kind == "root" else "if _ else"
        elif kind in ("+", "-") and after_value:
            inner.terms += 1
            piece = kind if inner.terms % _RUN else f"| {kind}"
        elif kind == "," and len(brackets) == 1:
            source.refuse(token.start, COMMA)
        pieces.append(piece)
        after_value = closes or kind in ("name", "number", *_MARKS)
    if not after_value:
        source.refuse(tokens[-1].start, "a value is missing after this")
    if len(brackets) > 1:
        source.refuse(brackets[-1].opener.start, f"this {brackets[-1].opener.text} is not closed")
    return pieces


def _check_after_value(source: Source, tokens: list[Token], index: int, bracketed: bool) -> None:
    last, token = tokens[index - 1], tokens[index]
    between = source.text[last.start : token.start]
    if len(f"{between}.".splitlines()) > 1 and not bracketed and token.kind in (*_STARTS, "+", "-"):
        source.refuse(
            token.start, "is this line a new claim? Join claims with `and`, or bracket a long sum"
        )
    if token.kind == "[":
        source.refuse(token.start, "there is no indexing. Write x1 for a name, and *(...) to group")
    named = last.kind == "name" or (last.kind == "prime" and tokens[index - 2].kind == "name")
    if token.kind not in _STARTS or (token.kind == "(" and named):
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
