"""A claim typed as text, as a kernel term. Only the syntax named here is read, and none is run."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

from ...kernel.errors import Rejected
from ...kernel.terms import ZERO, Term, make, total
from . import binders, calls, matrices, shapes
from .constants import Constants
from .names import Names, built_in
from .parser import CHOICE, COMMA, COMPARISON, POWER, PRODUCT, SUM, Node, parse
from .shapes import DECLARE, claim, matrix, scalar, value
from .tokens import PRIMES, Source, Token, tokens_of

if TYPE_CHECKING:
    from ..from_sympy import Reader


def read_texts(reader: "Reader", texts: Sequence[Source]) -> tuple[list[Term], Names]:
    """The texts of one statement, which share their names."""
    tokens = [tokens_of(text) for text in texts]
    in_use = [name for each in tokens for name in _plain_names(each)]
    names = Names(reader, in_use, [name for each in tokens for name in _uncalled_names(each)])
    return [_Walk(*each, names).formula() for each in zip(texts, tokens, strict=True)], names


def _plain_names(tokens: list[Token]) -> Iterator[str]:
    """The names that stand somewhere other than as a bare exponent."""
    before: tuple[str, str] = ("", "")
    for token in tokens:
        if token.kind == "name" and before[1] != "**" and before != ("**", "-"):
            yield token.text
        before = before[1], token.kind


def _uncalled_names(tokens: list[Token]) -> Iterator[str]:
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.kind == "name" and (not following or following.kind not in ("(", "entrywise")):
            yield token.text


def _letter_t(exponent: Node) -> int:
    """1 for the exponent T, -1 for -T, and otherwise 0."""
    negated = exponent.form == "prefix" and exponent.token.kind == "-"
    letter = exponent.parts[0] if negated else exponent
    return (-1 if negated else 1) * (letter.word == "T")


def _starts_with_t(exponent: Node) -> bool:
    """As in A^T, A^-T and A^T^-1."""
    while exponent.form in ("prefix", "mark", "chain"):
        exponent = exponent.parts[0]
    return exponent.word == "T"


def _is_raised(node: Node) -> bool:
    return node.token.kind in ("**", "superscript")


def _is_double_bar(node: Node) -> bool:
    return node.is_group("bar") and len(node.parts) == 1 and node.parts[0].is_group("bar")


def _rows(node: Node) -> list[Node]:
    if any(
        not row.is_group("[") or len(row.parts) != len(node.parts[0].parts) for row in node.parts
    ):
        raise Rejected("write a matrix as equal rows, [[1, 2], [3, 4]], and group with ( )")
    return [entry for row in node.parts for entry in row.parts]


class _Walk:
    def __init__(self, source: Source, tokens: list[Token], names: Names) -> None:
        self._source, self._names = source, names
        self._root = parse(source, tokens)
        self._constants = Constants()

    def formula(self) -> Term:
        node = self._root
        order, stack, terms = [], [node], dict[Node, Term]()
        try:
            while stack:
                node = stack.pop()
                order.append((node, self._children(node)))
                stack += order[-1][1]
            for node, children in reversed(order):
                term = self._convert(node, [terms[child] for child in children])
                terms[node] = self._constants.record(term)
            return claim(terms[self._root])
        except Rejected as error:
            self._source.refuse(node.token.start, str(error))

    def _children(self, node: Node) -> Sequence[Node]:
        """The parts that have terms of their own."""
        if node.form == "call":
            return calls.arguments(self._names, node)
        if node.level == POWER and _letter_t(node.parts[1]):
            return node.parts[:1]
        if _is_double_bar(node) or (node.form == "nabla" and len(node.parts) == 1):
            return node.parts[0].parts
        return _rows(node) if node.is_group("[") else node.parts

    def _convert(self, node: Node, parts: list[Term]) -> Term:
        token = node.token
        match node.form, token.kind:
            case "leaf", "name":
                return self._names.value(token.text)
            case "leaf", "number":
                return self._constants.literal(token.text)
            case "prefix", "not":
                return make("not", claim(parts[0]))
            case "prefix", "root":
                if _is_raised(node.parts[0]):
                    raise Rejected("write sqrt(x^2) or sqrt(x)^2, whichever is meant")
                return built_in("sqrt", parts)
            case "prefix", "+" | "-":
                return -value(parts[0]) if token.kind == "-" else value(parts[0])
            case "mark", _:
                return self._marked(node, parts[0])
            case "call", _:
                return calls.call(self._names, self._constants, node, parts)
            case "nabla", _ if len(node.parts) == 1:
                return self._names.nabla(token.kind, node.parts[0].token.text, parts)
            case "nabla", _:
                return binders.in_matrix(token.kind, *parts)
            case "entry", _:
                if node.parts[0].word.partition("_")[0] in ("E", "𝔼") and not parts[0].shape:
                    raise Rejected(f"write {binders.FORMS['mean']}")
                return matrices.entry(*parts)
            case "map", _:
                return binders.entrywise(*parts)
            case "group", "[":
                return matrices.grid(parts, len(node.parts))
            case "group", "⟨":
                if len(parts) != 2:
                    raise Rejected("an inner product has two sides: ⟨x, y⟩")
                return built_in("dot", parts)
            case "group", _:
                if len(parts) > 1:
                    raise Rejected(COMMA)
                return parts[0] if token.kind == "(" else self._barred(node, parts[0])
            case "chain", "and" | "or":
                return make(token.kind, *map(claim, parts))
        levels = {SUM: self._sum, PRODUCT: self._product, POWER: self._power}
        levels |= {COMPARISON: self._comparison, CHOICE: self._conditional}
        return levels[node.level or CHOICE](node, parts)

    def _barred(self, node: Node, term: Term) -> Term:
        is_double, order = _is_double_bar(node), node.signs[0].text if node.signs else None
        if (order and node.token.kind == "bar" and not is_double) or (
            is_double and node.parts[0].signs
        ):
            raise Rejected("a norm has two bars on each side: ||A||_2")
        if node.token.kind == "norm" or order or (is_double and shapes.lowered(term).shape):
            return matrices.norm(term, order)
        size = built_in("abs", [term])
        return built_in("abs", [size]) if is_double else size

    def _sum(self, node: Node, parts: list[Term]) -> Term:
        signed = zip(["+", *(sign.kind for sign in node.signs)], shapes.alike(parts), strict=True)
        return total(self._constants.record(-x) if sign == "-" else x for sign, x in signed)

    def _product(self, node: Node, parts: list[Term]) -> Term:
        cuts = [place for place, sign in enumerate(node.signs, 1) if sign.kind in ("⊗", "⊙")]
        if not cuts:
            return self._plain_product(node.signs, parts)
        spans = list(pairwise([0, *cuts, len(parts)]))
        kinds = {node.signs[x - 1].kind for x in cuts}
        # Scalar factors give the same value wherever the brackets go.
        if len(kinds) > 1 or any(sum(bool(x.shape) for x in parts[a:b]) > 1 for a, b in spans):
            sign = node.signs[cuts[0] - 1].text
            raise Rejected(f"bracket what is meant: (A*B) {sign} C, or A*(B {sign} C)")
        factors = [self._plain_product(node.signs[a : b - 1], parts[a:b]) for a, b in spans]
        return matrices.kronecker(*factors) if "⊗" in kinds else built_in("hadamard", factors)

    def _plain_product(self, signs: Sequence[Token], parts: list[Term]) -> Term:
        factors, has_matrix = [parts[0]], bool(parts[0].shape)
        for sign, part in zip(signs, parts[1:], strict=True):
            if sign.kind == "@" and not (has_matrix and part.shape):
                raise Rejected(f"@ needs a matrix on each side. {DECLARE}")
            if sign.kind != "/":
                factors.append(part)
                has_matrix = has_matrix or bool(part.shape)
            elif (
                factors[1:] or not factors[0].operator == part.operator == "number" or part is ZERO
            ):
                factors.append(shapes.reciprocal(part))
            else:
                factors[0] = self._constants.fraction(factors[0], part)
        return shapes.multiplied(factors)

    def _power(self, node: Node, parts: list[Term]) -> Term:
        base, sign = parts[0], _letter_t(node.parts[1])
        if base.shape and _starts_with_t(node.parts[1]):
            if not sign:
                raise Rejected("bracket the transpose, as in (A^T)^2, or the whole exponent")
            if base.rows is base.columns and self._names.is_scalar("T"):
                raise Rejected("T is a number here. Write ' for the transpose, or ^(T) for a power")
            return (base if sign > 0 else make("inverse", base)).T
        if _is_raised(node.parts[0]):
            raise Rejected("bracket a power of a power: (x^2)^3 or x^(2^3)")
        if not sign:
            return calls.raised(self._names, self._constants, *parts)
        if "T" not in self._names.in_use:
            raise Rejected(f"write ^(T) for a power. A transpose needs a matrix. {DECLARE}")
        exponent = scalar(self._names.value("T"), DECLARE)
        return self._constants.power(base, exponent if sign > 0 else -exponent)

    def _marked(self, node: Node, term: Term) -> Term:
        token = node.token
        if token.kind == "superscript":
            if _is_raised(node.parts[0]):
                raise Rejected("write one exponent without spaces, or bracket: (x²)³")
            digits = unicodedata.normalize("NFKC", token.text)
            size = self._constants.literal(digits.lstrip("+−"))
            return self._constants.power(term, -size if digits[0] == "−" else size)
        if term.operator == "number":
            raise Rejected("this mark cannot follow a number. Bracket what it applies to: (A^2)'")
        if token.kind == "prime":
            if term.shape is None:
                raise Rejected(f"' marks a transpose, or a derivative as in f'(x). {DECLARE}")
            return term.T if sum(PRIMES[mark] for mark in token.text) % 2 else term
        if token.kind == "inverse_transpose":
            return make("inverse", matrix(term)).T
        return built_in(token.kind, [term])

    def _comparison(self, node: Node, parts: list[Term]) -> Term:
        kinds = [sign.kind for sign in node.signs]
        if kinds.count("!=") > 1:
            raise Rejected("a != b != c may or may not say a != c. Join the pairs with `and`")
        links = list(map(matrices.related, kinds, parts, parts[1:]))
        return make("and", *links) if links[1:] else links[0]

    def _conditional(self, node: Node, parts: list[Term]) -> Term:
        kind = node.token.kind
        if kind == "if":
            if "f" in (parts[0].sort, parts[2].sort):
                raise Rejected("bracket the choice between two values: y = (a if x > 0 else b)")
            return make("if", claim(parts[1]), scalar(parts[0]), scalar(parts[2]))
        if node.parts[-1].level == CHOICE:
            raise Rejected("bracket a chain of => or <=>, or join its steps with `and`")
        return make(kind, *map(claim, parts))
