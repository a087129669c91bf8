"""Terms as LaTeX, in the commands that MathJax, KaTeX and latex2mathml all know."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby

from ..kernel.terms import ONE, Term, fold, subterms, whole_number
from .conventional import conventional, hides_a_size
from .lettering import latex_known, latex_name, latex_quoted
from .plain import (
    ATOM,
    INFIX,
    NAMES,
    POWER,
    PRODUCT,
    SUM,
    Factors,
    Text,
    number_factors,
    write_formula,
    write_product,
    write_sum,
)

_INFIX = {
    **{operator: rf"\text{{ {word} }}" for operator, word in INFIX.items()},
    **{"equal": "=", "unequal": r"\neq", "greater": ">", "greater_equal": r"\geq", "less": "<"},
    **{"less_equal": r"\leq", "implies": r"\Rightarrow", "iff": r"\Leftrightarrow"},
}
_SUFFIXES = {"transpose": r"\top", "inverse": "-1", "pseudoinverse": "+"}
_DEEPEST, _WIDEST, _SHORT = 30, 6, 60
_LISTS = ("add", "multiply", "and", "or", "max", "min", "apply", "unknown")


class _Latex(Text):
    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else _bracketed(self.text)


_DOTS = _Latex(r"\cdots")


def latex(term: Term, limit: int = 2000, names: Mapping[str, str] | None = None) -> str:
    """At most about `limit` characters, with dots for what is left out, and no delimiters.

    Formulas that are read together should share `names`, from `spellings`.
    """
    root = conventional(term)
    names = {**spellings(root), **(names or {})}
    write = partial(_write, names=names, sized=hides_a_size(root))
    whole: dict[Term, _Latex | None] = {}
    depths: dict[Term, int] = {}

    def visit(term: Term, parts: list[_Latex | None]) -> _Latex | None:
        nests = term.operator not in ("add", "multiply", "and", "or")
        depths[term] = nests + max((depths[each] for each in term.arguments), default=0)
        fitting = [part for part in parts if part]
        if len(fitting) < len(parts) or depths[term] > _DEEPEST:
            return None
        written = _Latex(*write(term, fitting))
        return written if len(written.text) <= limit else None

    if written := fold(root, visit, whole):
        return written.text
    best = _DOTS.text
    for depth in range(1, _DEEPEST // 2):
        text = _outline(root, depth, whole, write)
        if len(text) > limit:
            break
        best = text
    return best


def _outline(
    root: Term, depth: int, whole: Mapping[Term, _Latex | None], write: Callable[..., Text]
) -> str:
    """The top `depth` levels of a term, and whatever is short below them."""
    levels = [{root}]
    for _ in range(depth):
        levels.append({each for term in levels[-1] for each in _kept(term) if each})
    below: dict[Term | None, _Latex] = {}
    for level in reversed(levels):
        written: dict[Term | None, _Latex] = {None: _DOTS}
        for term in level:
            if (full := whole[term]) and len(full.text) <= _SHORT:
                written[term] = full
            elif below:
                written[term] = _Latex(*write(term, [below[each] for each in _kept(term)]))
            else:
                written[term] = _DOTS._replace(binding=SUM if term.operator == "add" else ATOM)
        below = written
    return below[root].text


def _kept(term: Term) -> Sequence[Term | None]:
    """The arguments that an outline shows, with None for a gap."""
    arguments = term.arguments
    if term.operator in _LISTS and len(arguments) > _WIDEST:
        return [*arguments[: _WIDEST - 2], None, arguments[-1]]
    return [None] if term.operator == "matrix" and len(arguments) > _WIDEST**2 else arguments


def spellings(*roots: Term) -> dict[str, str]:
    """Each name in LaTeX. Names that would look alike, as x1 and x_1 do, are kept as typed."""
    usual = {}
    for term in subterms(*roots):
        if term.operator in ("variable", "matrix_variable"):
            usual[term.data] = latex_name(term.data)
        elif term.operator == "apply":
            usual[term.data[0]] = latex_name(term.data[0], is_function=True)
    counts = Counter(usual.values())
    return {name: text if counts[text] == 1 else latex_quoted(name) for name, text in usual.items()}


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def _raised(count: object) -> str:
    return "" if count == 1 else f"^{{{count}}}"


def _side(factors: Sequence[str]) -> str:
    ordered = sorted(factors, key=lambda text: not text.isdecimal()) or ["1"]
    rest = ((r" \cdot " if text[0].isdecimal() else r" \, ") + text for text in ordered[1:])
    return ordered[0] + "".join(rest)


def _fraction(factors: Factors) -> Text:
    text = _side(factors.above)
    if factors.below:
        text = rf"\frac{{{text}}}{{{_side(factors.below)}}}"
    binding = SUM if factors.negative else ATOM if text.isdecimal() else PRODUCT
    return Text("-" * factors.negative + text, binding, factors)


def _write(term: Term, parts: Sequence[Text], names: Mapping[str, str], sized: bool) -> Text:
    operator = term.operator
    if operator == "number":
        return _fraction(number_factors(term.data, _raised, _bracketed(r"\approx \text{%s}")))
    if operator in ("variable", "matrix_variable"):
        return Text(names[term.data])
    if operator == "pi":
        return Text(r"\arccos(-1)" if r"\pi" in names.values() else r"\pi")
    if operator in ("identity", "zero"):
        letter = "0" if operator == "zero" else r"\mathrm{Identity}" if "I" in names else "I"
        return Text(letter + rf"_{{{parts[0].text} \times {parts[-1].text}}}" * sized)
    if operator == "undefined":
        return Text(r"\text{undefined}")
    if operator == "exp" and term.arguments[0] is ONE and "e" not in names:
        return Text("e")
    if operator == "add":
        return write_sum(parts)
    if operator == "multiply":
        return write_product(parts, _fraction)
    if operator == "power":
        return _power(term, *parts)
    if operator in _SUFFIXES:
        return Text(parts[0].within(ATOM) + _raised(_SUFFIXES[operator]), POWER)
    if term.sort == "f":
        return write_formula(term, parts, _INFIX, r"\text{%s}")
    if operator == "derivative":
        return _derivative(*parts)
    return _enclosure(term, parts, names)


def _enclosure(term: Term, parts: Sequence[Text], names: Mapping[str, str]) -> Text:
    operator, texts = term.operator, [part.text for part in parts]
    if operator == "matrix":
        width = term.data[1]
        rows = (" & ".join(texts[start : start + width]) for start in range(0, len(texts), width))
        return Text(r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}")
    if operator == "entry":
        return Text(rf"{parts[0].within(ATOM)}\left[{term.data[0]}, {term.data[1]}\right]")
    if operator == "trace" and term.arguments[0].rows is ONE:
        return Text(texts[0], parts[0].binding)
    if operator == "abs" and r"\left|" not in texts[0]:
        return Text(rf"\left|{texts[0]}\right|")
    if operator == "if":
        cases = rf"{texts[1]} & \text{{if }} {texts[0]} \\ {texts[2]} & \text{{otherwise}}"
        return Text(rf"\begin{{cases}} {cases} \end{{cases}}", SUM - 1)
    if operator == "substitute":
        point = ", ".join(map(" = ".join, zip(texts[1::2], texts[2::2], strict=True)))
        return Text(rf"\left[{texts[0]}\right]_{{{point}}}", POWER)
    if operator in ("apply", "unknown"):
        name, orders, _ = term.data
        head = _partial(names[name] if operator == "apply" else latex_known(name), orders)
    else:
        head = rf"\mathrm{{{NAMES.get(operator, operator)}}}"
    return Text(head + _bracketed(", ".join(texts)))


def _partial(name: str, orders: tuple[int, ...]) -> str:
    if len(orders) == 1 and orders[0]:
        return name + _raised(r"\prime" * orders[0] if orders[0] <= 3 else f"({orders[0]})")
    slots = enumerate(orders, start=1)
    return "".join(rf"\partial_{{{slot}}}{_raised(n)} " for slot, n in slots if n) + name


def _derivative(body: Text, variable: Text) -> Text:
    earlier, inner = body.derivative or ((), body.text)
    variables = (variable.text, *earlier)
    below = " ".join(rf"\partial {name}{_raised(len([*run]))}" for name, run in groupby(variables))
    text = rf"\frac{{\partial{_raised(len(variables))}}}{{{below}}}\left[{inner}\right]"
    return Text(text, PRODUCT, derivative=(variables, inner))


def _power(term: Term, base: Text, exponent: Text) -> Text:
    value = term.arguments[1].data if term.arguments[1].operator == "number" else None
    if value is None or value.height_bits() > 30:
        return Text(base.within(ATOM) + _raised(exponent.text), POWER)
    if value == 1:
        return base
    if abs(value) * 2 == 1:
        text = rf"\sqrt{{{base.text}}}"
    elif whole_number(term.arguments[1]) == -1:
        text = base.within(POWER)
    else:
        text = base.within(ATOM) + _raised(abs(value))
    return _fraction(Factors(False, (), (text,))) if value < 0 else Text(text, POWER)
