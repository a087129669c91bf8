"""Terms as one line of plain mathematics."""

from collections.abc import Callable
from typing import Any

from ..kernel.terms import VARIABLES, Term, fold, subterms
from .conventional import conventional, hides_a_size
from .lettering import quoted, text_name
from .printer import ATOM, MOST_DIGITS, Notation, Text
from .spellings import Spelling

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LONGEST_PART = 1000


class Printer(Notation):
    """Prints terms that are read together, so that a name means one thing in all of them."""

    brackets, bars, prose, rounded = "(%s)", "|%s|", "%s", "(≈%s)"
    size, index, point = "[%s×%s]", "[%s, %s]", "(%s at %s)"
    choice = "(%s if %s else %s)", ATOM
    slope, partial = "∂%s/%s[%s]", "∂%s"

    def __init__(self, *roots: Term) -> None:
        terms = subterms(*roots)
        self._variables = {term.data for term in terms if term.operator in VARIABLES}
        self._variables |= {"π"} if {"pi", r"\pi"} & self._variables else set()
        self._unknown = {term.data[0] for term in terms if term.operator == "unknown"}
        self.abbreviations: dict[str, str] = {}
        self.constants = {"pi": ("π", "acos(-1)"), "identity": ("I", "Identity")}
        self.constants |= {"zero": ("0", "0"), "undefined": ("undefined", "undefined")}

    def brief(self, root: Term, limit: int = 400) -> str:
        """At most about `limit` characters, with … for what is cut and ≈ for what is rounded."""

        def cut(written: Text) -> Text:
            shortened = f"{written.text[: limit // 2]} … {written.text[-(limit // 2) :]}"
            return Text(shortened, written.binding)

        return self._print(root, limit, cut, MOST_DIGITS)

    def whole(self, root: Term) -> str:
        """All of the term. A long part is written once, in `abbreviations`, and named ⟦k⟧."""

        def abbreviate(written: Text) -> Text:
            name = f"⟦{len(self.abbreviations) + 1}⟧"
            return Text(self.abbreviations.setdefault(written.text, name))

        return self._print(root, _LONGEST_PART, abbreviate, None)

    def _print(
        self, root: Term, limit: int, cut: Callable[[Text], Text], digits: int | None
    ) -> str:
        def visit(term: Term, parts: list[Text]) -> Text:
            written = self.write(term, parts)
            return written if len(written.text) <= limit else cut(written)

        root = conventional(root)
        self.shows_sizes, self.digits = hides_a_size(root), digits
        return fold(root, visit).text

    def name(self, term: Term) -> str:
        if term.operator in VARIABLES:
            return text_name(term.data)
        clashes = term.operator == "apply" and term.data[0] in self._unknown
        return quoted(term.data[0]) if clashes else text_name(term.data[0], is_function=True)

    def is_taken(self, letter: str) -> bool:
        return letter in self._variables

    def sign(self, spelling: Spelling) -> str:
        return spelling.plain

    def raised(self, exponent: Any) -> str:
        if isinstance(exponent, Text):
            return "^" + self.within(exponent, ATOM)
        return "" if exponent == 1 else str(exponent).translate(_SUPERSCRIPTS)

    def root(self, base: Text) -> str:
        return "√" + self.within(base, ATOM)

    def quotient(self, above: list[str], below: list[str]) -> str:
        divisor = f"/({'·'.join(below)})" if below[1:] else "".join(f"/{each}" for each in below)
        return "·".join(above) + divisor

    def matrix(self, rows: list[list[str]]) -> str:
        if len(rows[0]) == 1 < len(rows):
            return self.brackets % ", ".join(entry for (entry,) in rows)
        return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"

    def differentiated(self, name: str, orders: tuple[int, ...]) -> str:
        if len(orders) == 1:
            return name + ("′" * orders[0] if orders[0] <= 3 else f"⁽{self.raised(orders[0])}⁾")
        slots = [(str(slot).translate(_SUBSCRIPTS), n) for slot, n in enumerate(orders, 1) if n]
        return "".join(f"∂{slot}{self.raised(n)}" for slot, n in slots) + name


def show(root: Term, limit: int = 400) -> str:
    """One term by itself, briefly, at a cost that follows the number of distinct subterms."""
    return Printer(root).brief(root, limit)
