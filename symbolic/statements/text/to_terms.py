"""A claim typed as text, as a kernel term. Only the syntax named here is read, and none is run."""

import ast
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from ...kernel.errors import Rejected, TooLarge
from ...kernel.terms import ZERO, Term, make, number, total
from . import shapes
from .constants import Constants
from .names import Names, built_in
from .parser import COMMA, parse
from .shapes import DECLARE, claim, matrix, scalar, value
from .tokens import PRIMES, Source, Token

_RELATIONS = {
    **{"==": "equal", "!=": "unequal", "<": "less", "<=": "less_equal"},
    **{">": "greater", ">=": "greater_equal"},
}
_SUM, _PRODUCT = (ast.Add, ast.Sub, ast.BitOr), (ast.Mult, ast.Div, ast.MatMult)


def read_text(source: Source, tokens: list[Token], names: Names) -> Term:
    return _Walk(source, tokens, names).formula()


def plain_names(tokens: list[Token]) -> Iterator[str]:
    """The names that stand somewhere other than as a bare exponent."""
    before: tuple[str, str] = ("", "")
    for token in tokens:
        if token.kind == "name" and before[1] != "**" and before != ("**", "-"):
            yield token.text
        before = before[1], token.kind


def _chain(node: ast.BinOp) -> list[ast.BinOp]:
    """The operations of one sum or one product, from left to right."""
    family, links = _SUM if isinstance(node.op, _SUM) else _PRODUCT, [node]
    while isinstance(left := links[-1].left, ast.BinOp) and isinstance(left.op, family):
        links.append(left)
    return links[::-1]


class _Walk:
    def __init__(self, source: Source, tokens: list[Token], names: Names) -> None:
        self._source, self._names = source, names
        self._tree = parse(source, tokens)
        self._token = self._tree.token
        self._constants = Constants()

    def formula(self) -> Term:
        node = root = self._tree.root
        order, stack, terms = [], [root], dict[ast.expr, Term]()
        try:
            while stack:
                node = stack.pop()
                order.append((node, self._children(node)))
                stack += order[-1][1]
            for node, children in reversed(order):
                term = self._convert(node, [terms[child] for child in children])
                terms[node] = self._constants.record(term)
            return claim(terms[root])
        except (Rejected, TooLarge) as error:
            self._source.refuse(self._token(node).start, str(error))

    def _children(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.Name():
                return []
            case ast.BinOp(op=ast.Pow()):
                return [node.left] if self._letter_t(node.right) else [node.left, node.right]
            case ast.BinOp():
                links = _chain(node)
                return [links[0].left, *(link.right for link in links)]
            case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner):
                return [inner]
            case ast.Compare():
                return [node.left, *node.comparators]
            case ast.BoolOp(values=inners) | ast.Call(args=inners):
                return inners
            case ast.IfExp():
                test = [node.test] * (self._token(node).kind == "if")
                return [node.body, *test, node.orelse]
            case ast.List():
                rows = [row.elts for row in node.elts if isinstance(row, ast.List)]
                if len(rows) == len(node.elts) and len(set(map(len, rows))) == 1:
                    return [entry for row in rows for entry in row]
                raise Rejected("write a matrix as equal rows, [[1, 2], [3, 4]], and group with ( )")
        raise Rejected("this has no meaning in a claim")

    def _convert(self, node: ast.expr, parts: list[Term]) -> Term:
        token = self._token(node)
        match node:
            case ast.Name():
                read = self._names.value if token.kind == "name" else self._constants.literal
                return read(token.text)
            case ast.BinOp(op=ast.Pow()):
                return self._power(node, parts)
            case ast.BinOp() if isinstance(node.op, _SUM):
                signs = [False, *(isinstance(link.op, ast.Sub) for link in _chain(node))]
                signed = zip(signs, shapes.alike(parts), strict=True)
                return total(self._constants.record(-x) if minus else x for minus, x in signed)
            case ast.BinOp():
                return self._product(_chain(node), parts)
            case ast.UnaryOp(op=ast.Not()):
                return make("not", claim(parts[0]))
            case ast.UnaryOp(op=ast.Invert()):
                if self._is_raised(node.operand):
                    raise Rejected("write sqrt(x^2) or sqrt(x)^2, whichever is meant")
                return built_in("sqrt", parts)
            case ast.UnaryOp():
                return -value(parts[0]) if isinstance(node.op, ast.USub) else value(parts[0])
            case ast.Attribute():
                return self._marked(node, parts[0])
            case ast.Compare():
                return self._comparison(node, parts)
            case ast.BoolOp():
                return make("and" if isinstance(node.op, ast.And) else "or", *map(claim, parts))
            case ast.IfExp():
                return self._conditional(node, parts)
            case ast.Call(func=function):
                if token.kind == "name":
                    return self._call(function, parts)
                if len(parts) > 1:
                    raise Rejected(COMMA)
                return built_in("abs", parts) if token.kind == "bar" else parts[0]
        assert isinstance(node, ast.List)
        shape = len(node.elts), len(parts) // len(node.elts)
        return make("matrix", *map(scalar, parts), data=shape)

    def _call(self, function: ast.expr, parts: list[Term]) -> Term:
        if isinstance(function, ast.Name):
            return self._names.call(self._token(function).text, parts)
        assert isinstance(function, ast.Attribute)
        order = sum(PRIMES[mark] for mark in self._token(function).text)
        if not isinstance(function.value, ast.Name):
            raise Rejected("an operator is missing: put * before the bracket")
        return self._names.call(self._token(function.value).text, parts, order)

    def _product(self, links: list[ast.BinOp], parts: list[Term]) -> Term:
        factors, has_matrix = [parts[0]], bool(parts[0].shape)
        for link, part in zip(links, parts[1:], strict=True):
            if isinstance(link.op, ast.MatMult) and not (has_matrix and part.shape):
                raise Rejected(f"@ needs a matrix on each side. {DECLARE}")
            if not isinstance(link.op, ast.Div):
                factors.append(part)
                has_matrix = has_matrix or bool(part.shape)
            elif (
                factors[1:] or not factors[0].operator == part.operator == "number" or part is ZERO
            ):
                factors.append(shapes.reciprocal(part))
            else:
                factors[0] = self._constants.fraction(factors[0], part)
        return shapes.multiplied(factors)

    def _letter_t(self, exponent: ast.expr) -> int:
        """1 for the exponent T, -1 for -T, and otherwise 0."""
        sign = 1
        if isinstance(exponent, ast.UnaryOp) and isinstance(exponent.op, ast.USub):
            sign, exponent = -1, exponent.operand
        return sign * (isinstance(exponent, ast.Name) and self._token(exponent).text == "T")

    def _is_raised(self, node: ast.expr) -> bool:
        return self._token(node).kind in ("**", "superscript")

    def _power(self, node: ast.BinOp, parts: list[Term]) -> Term:
        base, sign = parts[0], self._letter_t(node.right)
        if sign and base.shape:
            if "T" in self._names.in_use and base.shape == (number(1), number(1)):
                raise Rejected("write ' for the transpose, or ^(T) for a power")
            return (base if sign > 0 else make("inverse", base)).T
        if self._is_raised(node.left):
            raise Rejected("bracket a power of a power: (x^2)^3 or x^(2^3)")
        if not sign:
            return self._constants.power(*parts)
        if "T" not in self._names.in_use:
            raise Rejected(f"write ^(T) for a power. A transpose needs a matrix. {DECLARE}")
        exponent = scalar(self._names.value("T"), DECLARE)
        return self._constants.power(base, exponent if sign > 0 else -exponent)

    def _marked(self, node: ast.Attribute, term: Term) -> Term:
        token = self._token(node)
        if token.kind == "superscript":
            if self._is_raised(node.value):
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

    def _comparison(self, node: ast.Compare, parts: list[Term]) -> Term:
        kinds = [self._tree.after(side).kind for side in (node.left, *node.comparators[:-1])]
        if kinds.count("!=") > 1:
            raise Rejected("a != b != c may or may not say a != c. Join the pairs with `and`")
        links = [
            shapes.relation(_RELATIONS[kind], *sides)
            for kind, sides in zip(kinds, pairwise(parts), strict=True)
        ]
        return make("and", *links) if links[1:] else links[0]

    def _conditional(self, node: ast.IfExp, parts: list[Term]) -> Term:
        kind = self._token(node).kind
        if kind == "if":
            if "f" in (parts[0].sort, parts[2].sort):
                raise Rejected("bracket the choice between two values: y = (a if x > 0 else b)")
            return make("if", claim(parts[1]), scalar(parts[0]), scalar(parts[2]))
        if isinstance(node.orelse, ast.IfExp):
            raise Rejected("bracket a chain of => or <=>, or join its steps with `and`")
        return make(kind, *map(claim, parts))
