"""Terms as one line of plain mathematics."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..kernel.terms import FUNCTIONS, VARIABLES, Term, fold, subterms
from .conventional import conventional, hides_a_size
from .lettering import part_of_a_measure, quoted, text_name
from .matrix_forms import MatrixNotation
from .printer import ATOM, LOGIC, MOST_DIGITS, PRODUCT, Text
from .spellings import Spelling

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LONGEST_PART = 1000
_TEMPLATES = {
    "dot": ("⟨$0, $1⟩", ATOM),
    "norm": ("‖$0‖", ATOM),
    "frobenius_norm": ("‖$0‖_F", ATOM),
    "one_norm": ("‖$0‖₁", ATOM),
    "spectral_norm": ("‖$0‖₂", ATOM),
    "nuclear_norm": ("‖$0‖_*", ATOM),
    "component": ("$0[$1]", ATOM),
    "ones": ("𝟙[$0×$1]", ATOM),
    "column_of_ones": ("𝟙[$0]", ATOM),
    "unit": ("unit($0 of $1)", ATOM),
    "band": ("band($0 of $1)", ATOM),
    "bound": ("#$0", ATOM),
    "sum": ("Σ($0 for $1 = $2..$3)", ATOM),
    "product": ("Π($0 for $1 = $2..$3)", ATOM),
    "mean": ("𝔼_$1[$0]", ATOM),
    "integral": ("∫_$1[$0]", ATOM),
    "distribution": ("$0 has a distribution of finite support", LOGIC),
    "measure": ("$0 has a signed measure of finite support", LOGIC),
    "convex": ("$0 is convex in $1", LOGIC),
    "strongly_convex": ("$0 is $2-strongly convex in $1", LOGIC),
    "lipschitz": ("$0 is $2-Lipschitz in $1", LOGIC),
    "lipschitz_gradient": ("$0 has $2-Lipschitz gradient in $1", LOGIC),
    "map": ("[$0 for $1 in $2]", ATOM),
    "column": ("[$0 for $1 < $3]", ATOM),
    "tabulate": ("[$0 for $1 < $3, $2 < $4]", ATOM),
    "for_range": ("for all $1 = $2..$3: $0", LOGIC),
    "forall": ("for all $1: $0", LOGIC),
    "guarded": ("$0 with $1", LOGIC),
    "supported": ("$0 on which $1", LOGIC),
    "shaped": ("$0 of size $1×$2", ATOM),
    "by": ("$0×$1", PRODUCT),
    "in_space": ("$0 ∈ ℝ$1", ATOM),
    "gradient": ("∇_$1[$0]", PRODUCT),
    "hessian": ("∇²_$1[$0]", PRODUCT),
    "jacobian": ("∂/∂$1ᵀ[$0]", PRODUCT),
    "gradient_of": ("∇$1$0", ATOM),
    "hessian_of": ("∇$1²$0", ATOM),
    "jacobian_of": ("J$1[$0]", ATOM),
    "derivative_of": ("∂$1$0", ATOM),
    "in_entry": ("∂$1[$2, $3]$0", ATOM),
}


class Printer(MatrixNotation):
    """Prints terms that are read together, so that a name means one thing in all of them."""

    brackets, bars, prose, rounded = "(%s)", "|%s|", "%s", "(≈%s)"
    size, index, point = "[%s×%s]", "[%s, %s]", "(%s at %s)"
    choice = "(%s if %s else %s)", ATOM
    slope, partial = "∂%s/%s[%s]", "∂%s"
    templates = _TEMPLATES

    def __init__(self, *roots: Term) -> None:
        terms = subterms(*roots)
        self._variables = {term.data for term in terms if term.operator in VARIABLES}
        self._variables |= {"π"} if {"pi", r"\pi"} & self._variables else set()
        self._functions = {term.data[0] for term in terms if term.operator in FUNCTIONS}
        self._unknown = {term.data[0] for term in terms if term.operator == "unknown"}
        self.abbreviations: dict[str, str] = {}
        self.constants = {"pi": ("π", "acos(-1)"), "identity": ("I", "Identity")}
        self.constants |= {"zero": ("0", "0"), "undefined": ("undefined", "undefined")}
        self.constants["delta"] = "δ", "KroneckerDelta"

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

    def displayed(self, term: Term) -> Term:
        return conventional(term, self._variables | self._functions)

    def _print(
        self, root: Term, limit: int, cut: Callable[[Text], Text], digits: int | None
    ) -> str:
        def visit(term: Term, parts: list[Text]) -> Text:
            written = self.write(term, parts)
            fits = len(written.text) <= limit
            return written if fits else cut(written)._replace(inner=written.inner)

        root = self.displayed(root)
        self.shows_sizes, self.digits = hides_a_size(root), digits
        return fold(root, visit).text

    def name(self, term: Term) -> str:
        name = term.data if term.operator in VARIABLES else term.data[0]
        if part_of_a_measure(term) and not (name[0] == "N" and self.is_taken("N")):
            return str(name)
        if term.operator in VARIABLES:
            return text_name(term.data)
        clashes = term.operator in FUNCTIONS and term.data[0] in self._unknown
        return quoted(term.data[0]) if clashes else text_name(term.data[0], is_function=True)

    def is_taken(self, letter: str) -> bool:
        return letter in (self._functions if letter == "δ" else self._variables)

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
        return self.blocks(rows)

    def blocks(self, rows: Sequence[Sequence[str]]) -> str:
        return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"

    def lowered(self, number: int) -> str:
        return str(number).translate(_SUBSCRIPTS)

    def differentiated(self, name: str, orders: tuple[int, ...]) -> str:
        if len(orders) == 1:
            return name + ("′" * orders[0] if orders[0] <= 3 else f"⁽{self.raised(orders[0])}⁾")
        slots = [(self.lowered(slot), n) for slot, n in enumerate(orders, 1) if n]
        return "".join(f"∂{slot}{self.raised(n)}" for slot, n in slots) + name


class PlainStyle:
    """For a `Sheet` of these terms."""

    def __init__(self, *roots: Term) -> None:
        self._printer = Printer(*roots)

    def displayed(self, term: Term) -> Term:
        return self._printer.displayed(term)

    def notation(self, displayed: Sequence[Term]) -> Printer:
        return self._printer

    def label(self, number: int) -> str:
        return f"⟦{number}⟧"


def in_a_list(formulas: Iterable[str]) -> str:
    """With commas between, and brackets around a "for all" that could seem to cover the next."""
    *earlier, final = [*formulas] or [""]
    return ", ".join([*(f"({x})" if x.startswith("for all ") else x for x in earlier), final])


def show(root: Term, limit: int = 400) -> str:
    """One term by itself, briefly, at a cost that follows the number of distinct subterms."""
    return Printer(root).brief(root, limit)
