"""Terms as LaTeX, in the commands that MathJax, KaTeX and latex2mathml all know."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from ..kernel.errors import TooLarge
from ..kernel.terms import FUNCTIONS, ONE, VARIABLES, ZERO, Term, fold, subterms
from .conventional import conventional, hides_a_size
from .counting import from_one
from .lettering import LONGEST_NAME, latex_known, latex_name, latex_quoted, look, part_of_a_measure
from .matrix_forms import MatrixNotation
from .printer import ATOM, LOGIC, POWER, PRODUCT, RELATION, SUM, Notation, Text
from .spellings import Spelling

_DEEPEST, _WIDEST, _SHORT = 30, 6, 60
_LISTS = ("add", "multiply", "and", "or", "max", "min", "apply", "unknown")
_DOTS = Text(r"\cdots")
_TEMPLATES = {
    "dot": (r"\left\langle $0, $1 \right\rangle", ATOM),
    "norm": (r"\left\|$0\right\|", ATOM),
    "frobenius_norm": (r"\left\|$0\right\|_{F}", ATOM),
    "one_norm": (r"\left\|$0\right\|_{1}", ATOM),
    "spectral_norm": (r"\left\|$0\right\|_{2}", ATOM),
    "nuclear_norm": (r"\left\|$0\right\|_{\ast}", ATOM),
    "ones": (r"\mathbf{1}_{$0 \times $1}", ATOM),
    "column_of_ones": (r"\mathbf{1}_{$0}", ATOM),
    "unit": (r"\mathrm{unit}\left($0 \text{ of } $1\right)", ATOM),
    "band": (r"\mathrm{band}\left($0 \text{ of } $1\right)", ATOM),
    "bound": (r"\#$0", ATOM),
    "sum": (r"\sum_{$1 = $2}^{$3} $4", SUM),
    "product": (r"\prod_{$1 = $2}^{$3} $4", SUM),
    "mean": (r"\mathbb{E}_{$1}\left[$0\right]", ATOM),
    "integral": (r"\int_{$1}\left[$0\right]", ATOM),
    "distribution": (r"$0 \text{ has a distribution of finite support}", LOGIC),
    "measure": (r"$0 \text{ has a signed measure of finite support}", LOGIC),
    "convex": (r"$0 \text{ is convex in } $1", LOGIC),
    "strongly_convex": (r"$0 \text{ is } $2\text{-strongly convex in } $1", LOGIC),
    "lipschitz": (r"$0 \text{ is } $2\text{-Lipschitz in } $1", LOGIC),
    "lipschitz_gradient": (r"$0 \text{ has } $2\text{-Lipschitz gradient in } $1", LOGIC),
    "map": (r"\left[$0 \text{ for } $1 \text{ in } $2\right]", ATOM),
    "column": (r"\left[$0\right]_{0 \leq $1 < $3}", PRODUCT),
    "tabulate": (r"\left[$0\right]_{0 \leq $1 < $3,\, 0 \leq $2 < $4}", PRODUCT),
    "for_range": (r"\forall $1 = $2, \ldots, $3 :\; $0", LOGIC),
    "forall": (r"\forall $1 :\; $0", LOGIC),
    "guarded": (r"$0 \text{ with } $1", LOGIC),
    "supported": (r"$0 \text{ on which } $1", LOGIC),
    "by": (r"$0 \times $1", PRODUCT),
    "in_space": (r"$0 \in \mathbb{R}$1", ATOM),
    "shaped": (r"$0 \in \mathbb{R}^{$1 \times $2}", ATOM),
    "gradient": (r"\nabla_{$1}\left[$0\right]", PRODUCT),
    "hessian": (r"\nabla^{2}_{$1}\left[$0\right]", PRODUCT),
    "jacobian": (r"\frac{\partial}{\partial {$1}^{\top}}\left[$0\right]", PRODUCT),
    "gradient_of": (r"\nabla$1 $0", ATOM),
    "hessian_of": (r"\nabla$1^{2} $0", ATOM),
    "jacobian_of": (r"\mathrm{J}$1\left[$0\right]", ATOM),
    "derivative_of": (r"\partial$1 $0", ATOM),
    "in_entry": (r"\partial$1\left[$2, $3\right] $0", ATOM),
}


class _Latex(MatrixNotation):
    brackets, bars, prose = r"\left(%s\right)", r"\left|%s\right|", r"\text{%s}"
    rounded, size = r"\left(\approx \text{%s}\right)", r"_{%s \times %s}"
    point = r"\left[%s\right]_{%s}"
    choice = r"\begin{cases} %s & \text{if } %s \\ %s & \text{otherwise} \end{cases}", RELATION
    slope, partial = r"\frac{\partial%s}{%s}\left[%s\right]", r"\partial %s "
    templates = _TEMPLATES

    def __init__(self, names: Mapping[str, str], shows_sizes: bool) -> None:
        self._names, self.shows_sizes = names, shows_sizes
        self.constants = {"pi": (r"\pi", r"\arccos(-1)"), "identity": ("I", r"\mathrm{Identity}")}
        self.constants |= {"zero": ("0", "0"), "undefined": (r"\text{undefined}",) * 2}
        self.constants["delta"] = r"\delta", r"\mathrm{KroneckerDelta}"

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        if term.operator == "element":
            return self._entry(term, *(part.text for part in parts))
        written = super().write(term, parts)
        # In a paper, log(x)² may mean log(x²).
        return written._replace(binding=POWER) if term.operator == "log" else written

    def _entry(self, term: Term, matrix: str, row: str, column: str) -> Text:
        """`from_one` has moved its indices. Brackets keep x₁ apart from a name that looks alike."""
        is_bare = term.arguments[0].operator in VARIABLES and not re.search("[_^]|text", matrix)
        if not is_bare or any(
            name.lstrip("{").startswith(f"{matrix}_") for name in self._names.values()
        ):
            matrix = rf"\left[{matrix}\right]"
        is_column = term.arguments[0].columns is ONE and term.arguments[2] is ZERO
        return Text(f"{matrix}_{{{row if is_column else f'{row}, {column}'}}}", POWER)

    def name(self, term: Term) -> str:
        name = term.data if term.operator in VARIABLES else term.data[0]
        return latex_known(name) if term.operator == "unknown" else self._names[name]

    def is_taken(self, letter: str) -> bool:
        return letter in self._names.values()

    def sign(self, spelling: Spelling) -> str:
        return spelling.latex

    def raised(self, exponent: Any) -> str:
        return "" if exponent == 1 else f"^{{{getattr(exponent, 'text', exponent)}}}"

    def root(self, base: Text) -> str:
        return rf"\sqrt{{{base.text}}}"

    def quotient(self, above: list[str], below: list[str]) -> str:
        def side(first: str, *rest: str) -> str:
            return first + "".join((r" \cdot " if x[0].isdecimal() else r" \, ") + x for x in rest)

        if not below:
            return side(*above)
        top, bottom = (side(*x) if x[1:] else _without_brackets(x[0]) for x in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}"

    def matrix(self, rows: list[list[str]]) -> str:
        return self.blocks(rows)

    def lowered(self, number: int) -> str:
        return f"_{{{number}}}"

    def blocks(self, rows: Sequence[Sequence[str]]) -> str:
        return r"\begin{bmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{bmatrix}"

    def differentiated(self, name: str, orders: tuple[int, ...]) -> str:
        if len(orders) == 1 and orders[0]:
            return name + self.raised(r"\prime" * orders[0] if orders[0] <= 3 else f"({orders[0]})")
        slots = enumerate(orders, start=1)
        return "".join(rf"\partial_{{{slot}}}{self.raised(n)} " for slot, n in slots if n) + name


def _without_brackets(text: str) -> str:
    """If one pair of round ones stands around all of it."""
    inside = text.removeprefix(r"\left(").removesuffix(r"\right)")
    steps = (1 if each == "left" else -1 for each in re.findall(r"\\(left|right)\b", inside))
    is_pair = text == rf"\left({inside}\right)" and min(accumulate(steps), default=0) >= 0
    return inside if is_pair else text


class LatexStyle:
    """For a `Sheet` of these terms."""

    def __init__(self, *roots: Term) -> None:
        self._names = typeset_names(*roots)
        if any(len(name) > LONGEST_NAME for name in self._names):
            raise TooLarge("a name is too long to typeset whole")
        used = " ".join(self._names.values())
        self._letter = next((x for x in "STUVWXYZ" if x not in used), r"\S")

    def displayed(self, term: Term) -> Term:
        return from_one(conventional(term, self._names))

    def notation(self, displayed: Sequence[Term]) -> Notation:
        return _Latex({**typeset_names(*displayed), **self._names}, shows_sizes=False)

    def label(self, number: int) -> str:
        return rf"\mathsf{{{self._letter}}}_{{{number}}}"


def latex(term: Term, limit: int = 2000, names: Mapping[str, str] | None = None) -> str:
    """At most about `limit` characters, with dots for what is left out, and no delimiters.

    Formulas that are read together should share `names`, from `typeset_names`. Entries are counted
    from 1, as in a paper, so that the LaTeX reader gives the term back.
    """
    root = from_one(conventional(term, names or ()))
    notation = _Latex({**typeset_names(root), **(names or {})}, hides_a_size(root))
    whole: dict[Term, Text | None] = {}
    depths: dict[Term, int] = {}

    def visit(term: Term, parts: list[Text | None]) -> Text | None:
        nests = term.operator not in ("add", "multiply", "and", "or")
        depths[term] = nests + max((depths[each] for each in term.arguments), default=0)
        fitting = [part for part in parts if part]
        if len(fitting) < len(parts) or depths[term] > _DEEPEST:
            return None
        written = notation.write(term, fitting)
        return written if len(written.text) <= limit else None

    if written := fold(root, visit, whole):
        return written.text
    best = _DOTS.text
    for depth in range(1, _DEEPEST // 2):
        text = _outline(root, depth, whole, notation)
        if len(text) > limit:
            break
        best = text
    return best


def _outline(root: Term, depth: int, whole: Mapping[Term, Text | None], notation: Notation) -> str:
    """The top `depth` levels of a term, and whatever is short below them."""
    levels = [{root}]
    for _ in range(depth):
        levels.append({each for term in levels[-1] for each in _kept(term) if each})
    below: dict[Term | None, Text] = {}
    for level in reversed(levels):
        written: dict[Term | None, Text] = {None: _DOTS}
        for term in level:
            if (full := whole[term]) and len(full.text) <= _SHORT:
                written[term] = full
            elif below:
                written[term] = notation.write(term, [below[each] for each in _kept(term)])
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


def typeset_names(*roots: Term) -> dict[str, str]:
    """Each name in LaTeX. Names that would look alike, as x1 and x_1 do, are kept as typed."""
    usual = {}
    for term in subterms(*roots):
        if term.operator in VARIABLES:
            usual[term.data] = latex_name(term.data)
        elif term.operator in FUNCTIONS:
            usual[term.data[0]] = latex_name(term.data[0], is_function=True)
    for term in subterms(*roots):
        if (variables := part_of_a_measure(term)) and "N" not in usual:
            name = term.data if term.operator in VARIABLES else term.data[0]
            usual[name] = rf"{name[0]}\left[{', '.join(map(latex_name, variables))}\right]"
    counts = Counter(map(look, usual.values()))
    return {name: x if counts[look(x)] == 1 else latex_quoted(name) for name, x in usual.items()}
