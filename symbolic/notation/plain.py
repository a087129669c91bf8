"""Terms as one line of plain mathematics."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from flint import arb, ctx

from ..kernel.terms import ONE, PREDICATES, Term, fold, subterms, whole_number
from .conventional import conventional, hides_a_size
from .lettering import quoted, text_name

LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)
INFIX = {
    **{"equal": "=", "unequal": "≠", "greater": ">", "greater_equal": "≥", "less": "<"},
    **{"less_equal": "≤", "and": "and", "or": "or", "implies": "implies", "iff": "exactly when"},
}
_SUFFIXES = {"transpose": "ᵀ", "inverse": "⁻¹", "pseudoinverse": "⁺"}
NAMES = {"trace": "tr", "determinant": "det"}
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MOST_DIGITS = 60
_LONGEST_PART = 1000


class Factors(NamedTuple):
    negative: bool
    above: tuple[str, ...]
    below: tuple[str, ...] = ()


class Text(NamedTuple):
    text: str
    binding: int = ATOM
    factors: Factors | None = None  # For a product or a fraction, so that a larger one joins it.
    derivative: tuple[tuple[str, ...], str] | None = None  # The variables, and the body.

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class Printer:
    """Prints terms that are read together, so that a name means one thing in all of them."""

    def __init__(self, *roots: Term) -> None:
        terms = subterms(*roots)
        self._variables = {t.data for t in terms if t.operator in ("variable", "matrix_variable")}
        self._unknown = {term.data[0] for term in terms if term.operator == "unknown"}
        self.abbreviations: dict[str, str] = {}

    def brief(self, root: Term, limit: int = 400) -> str:
        """At most about `limit` characters, with … for what is cut and ≈ for what is rounded."""

        def cut(written: Text) -> Text:
            shortened = f"{written.text[: limit // 2]} … {written.text[-(limit // 2) :]}"
            return Text(shortened, written.binding)

        return self._print(root, limit, cut, _MOST_DIGITS)

    def whole(self, root: Term) -> str:
        """All of the term. A long part is written once, in `abbreviations`, and named ⟦k⟧."""

        def abbreviate(written: Text) -> Text:
            name = f"⟦{len(self.abbreviations) + 1}⟧"
            return Text(self.abbreviations.setdefault(written.text, name))

        return self._print(root, _LONGEST_PART, abbreviate, None)

    def function(self, term: Term) -> str:
        name = term.data[0]
        clashes = term.operator == "apply" and name in self._unknown
        return quoted(name) if clashes else text_name(name, is_function=True)

    def _print(
        self, root: Term, limit: int, shorten: Callable[[Text], Text], digits: int | None
    ) -> str:
        root = conventional(root)
        sized = hides_a_size(root)

        def visit(term: Term, parts: list[Text]) -> Text:
            if term.operator == "number":
                written = _number(term.data, digits)
            elif term.operator in ("apply", "unknown"):
                listed = ", ".join(part.text for part in parts)
                written = Text(f"{_partial(self.function(term), term.data[1])}({listed})")
            else:
                written = self._constant(term, parts, sized) or _write(term, parts)
            return written if len(written.text) <= limit else shorten(written)

        return fold(root, visit).text

    def _constant(self, term: Term, parts: list[Text], sized: bool) -> Text | None:
        """A constant's usual letter, unless a variable has taken it."""
        if term.operator == "exp" and term.arguments[0] is ONE and "e" not in self._variables:
            return Text("e")
        if term.operator == "pi":
            return Text("acos(-1)" if {"π", "pi", r"\pi"} & self._variables else "π")
        if term.operator in ("identity", "zero"):
            letter = (
                "0" if term.operator == "zero" else "Identity" if "I" in self._variables else "I"
            )
            return Text(letter + f"[{parts[0].text}×{parts[-1].text}]" * sized)
        return None


def show(root: Term, limit: int = 400) -> str:
    """One term by itself, briefly, at a cost that follows the number of distinct subterms."""
    return Printer(root).brief(root, limit)


def _raised(count: Any) -> str:
    return str(count).translate(_SUPERSCRIPTS)


def number_factors(
    value: Any, raised: Callable[[int], str], rough: str, digits: int | None = _MOST_DIGITS
) -> Factors:
    """A rational's digits, with long runs of zeros as powers of ten. `rough` formats a rounding."""
    top, bottom = str(abs(value.p)), str(value.q)
    if digits and len(top.rstrip("0")) + len(bottom.rstrip("0")) > digits:
        with ctx.workprec(64):
            return Factors(value < 0, (rough % arb(abs(value)).str(12, radius=False),))
    return Factors(value < 0, _digits(top, raised), _digits(bottom, raised))


def _number(value: Any, digits: int | None) -> Text:
    written = _fraction(number_factors(value, _raised, "(≈%s)", digits))
    return written._replace(binding=ATOM) if written.text.isdecimal() else written


def _digits(text: str, raised: Callable[[int], str]) -> tuple[str, ...]:
    head = text.rstrip("0")
    zeros = len(text) - len(head)
    factors = (text,) if zeros < 12 else (head, f"10{raised(zeros)}")
    return tuple(factor for factor in factors if factor != "1")


def _fraction(factors: Factors) -> Text:
    negative = factors.negative
    above, below = (sorted(side, key=lambda text: not text.isdecimal()) for side in factors[1:])
    text = "-" * negative + ("·".join(above) or "1")
    if below:
        text += f"/{below[0]}" if len(below) == 1 else f"/({'·'.join(below)})"
    return Text(text, SUM if negative else PRODUCT, factors)


def _write(term: Term, parts: list[Text]) -> Text:
    operator = term.operator
    if operator in ("variable", "matrix_variable"):
        return Text(text_name(term.data))
    if operator == "undefined":
        return Text(operator)
    if operator == "add":
        return write_sum(parts)
    if operator == "multiply":
        return write_product(parts)
    if operator == "power":
        return _power(term, *parts)
    if operator in _SUFFIXES:
        return Text(parts[0].within(ATOM) + _SUFFIXES[operator], POWER)
    if term.sort == "f":
        return write_formula(term, parts)
    if operator == "derivative":
        return _derivative(*parts)
    listed = ", ".join(part.text for part in parts)
    if operator == "matrix":
        width = term.data[1]
        rows = [parts[start : start + width] for start in range(0, len(parts), width)]
        inner = ", ".join("[" + ", ".join(entry.text for entry in row) + "]" for row in rows)
        return Text(f"({listed})" if width == 1 < len(rows) else f"[{inner}]")
    if operator == "entry":
        return Text("{}[{}, {}]".format(parts[0].within(ATOM), *term.data))
    if operator == "trace" and term.arguments[0].rows is ONE:
        return Text(listed, parts[0].binding)
    if operator == "abs" and "|" not in listed:
        return Text(f"|{listed}|")
    if operator == "if":
        return Text(f"({parts[1].text} if {parts[0].text} else {parts[2].text})")
    if operator == "substitute":
        pairs = zip(parts[1::2], parts[2::2], strict=True)
        point = ", ".join(f"{name.text} = {value.text}" for name, value in pairs)
        return Text(f"({parts[0].text} at {point})")
    return Text(f"{NAMES.get(operator, operator)}({listed})")


def _partial(name: str, orders: tuple[int, ...]) -> str:
    if len(orders) == 1:
        return name + ("′" * orders[0] if orders[0] <= 3 else f"⁽{_raised(orders[0])}⁾")
    slots = [(str(slot).translate(_SUBSCRIPTS), n) for slot, n in enumerate(orders, start=1) if n]
    return "".join(f"∂{slot}{_raised(n) * (n > 1)}" for slot, n in slots) + name


def _derivative(body: Text, variable: Text) -> Text:
    earlier, inner = body.derivative or ((), body.text)
    variables = (variable.text, *earlier)
    runs = [(name, len(list(run))) for name, run in groupby(variables)]
    below = "".join(f"∂{name}{_raised(count) * (count > 1)}" for name, count in runs)
    text = f"∂{_raised(len(variables)) * bool(earlier)}/{below}[{inner}]"
    return Text(text, PRODUCT, derivative=(variables, inner))


def write_sum(parts: Sequence[Text]) -> Text:
    if len(parts) == 1:
        return parts[0]
    texts = [part.text for part in parts]
    if texts[0].startswith("-"):
        texts.sort(key=lambda text: text.startswith("-"))
    rest = (f" - {text[1:]}" if text.startswith("-") else f" + {text}" for text in texts[1:])
    return Text(texts[0] + "".join(rest), SUM)


def write_product(parts: Sequence[Text], fraction: Callable[[Factors], Text] = _fraction) -> Text:
    parts = [part for part in parts if part.text != "1"] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    factors = [part.factors or Factors(False, (part.within(POWER),)) for part in parts]
    negative = sum(each.negative for each in factors) % 2 == 1
    above = tuple(text for each in factors for text in each.above)
    below = tuple(text for each in factors for text in each.below)
    return fraction(Factors(negative, above, below))


def _power(term: Term, base: Text, exponent: Text) -> Text:
    value = term.arguments[1].data if term.arguments[1].operator == "number" else None
    if value is None or value.height_bits() > 30:
        return Text(f"{base.within(ATOM)}^{exponent.within(ATOM)}", POWER)
    size = abs(value)
    if value == 1:
        return base
    if size * 2 == 1:
        text = f"√{base.within(ATOM)}"
    elif whole_number(term.arguments[1]) is None:
        text = f"{base.within(ATOM)}^({size})"
    elif value == -1:
        text = base.within(POWER)
    else:
        text = base.within(ATOM) + _raised(size)
    return _fraction(Factors(False, (), (text,))) if value < 0 else Text(text, POWER)


def write_formula(
    term: Term, parts: Sequence[Text], infix: Mapping[str, str] = INFIX, prose: str = "%s"
) -> Text:
    operator = term.operator
    if not parts:
        return Text(prose % ("true" if operator == "and" else "false"))
    if operator == "not":
        return Text(prose % "not " + parts[0].within(ATOM + 1), RELATION)
    if operator in INFIX:
        texts = [
            part.text if inner.operator == operator in ("and", "or") else part.within(RELATION)
            for inner, part in zip(term.arguments, parts, strict=True)
        ]
        logical = term.arguments[0].sort == "f"
        return Text(f" {infix[operator]} ".join(texts), LOGIC if logical else RELATION)
    words = operator.replace("_", " ") if operator in PREDICATES else operator
    verb = "has" if "rank" in operator else "is an" if operator == "integer" else "is"
    return Text(parts[0].text + prose % f" {verb} {words}", RELATION)
