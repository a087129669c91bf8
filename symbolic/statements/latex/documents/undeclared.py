"""The names that a paper has not declared, with directives to paste. Their kinds are guesses."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ....kernel.terms import ONE, Term
from ....notation.escape import printable
from ....notation.lettering import GREEK
from ..formulas import built_ins, logic, means
from ..formulas.names import Names
from ..source.atoms import Atom, Atoms, everywhere, spelled, split
from ..source.tokens import Place

_MOST_LISTED = 60
_FUNCTION_LETTERS = ("f", "g", "h", "F", "J", "\\ell", "σ", "φ", "\\varphi", "ψ", "π", "p", "q")
_SHAPES = {"vector": " : n", "matrix": " : n x n", "vectors": " : n"}
_SEQUENCES = ("sequence", "vectors")
_ORDER = ("integer", "scalar", "vector", "matrix", "function", "vectors", "sequence", "random")


@dataclass
class UndeclaredNames:
    _found: dict[str, tuple[Place, str]] = field(default_factory=dict)  # With the kind.
    _after_a_sum: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, atoms: Atoms, names: Names, culprit: Atom | None) -> None:
        """All that a formula lacks. The parser stopped at the culprit, or for another reason."""
        bound = {name for atom in everywhere(atoms) for name in _bound_by(atom)}
        bound |= {b.nucleus for a, b in pairwise(atoms) if a.is_sign("∀")}
        found = list(_names(atoms, names, bound, ""))
        if culprit and not any(atom.nucleus == culprit.nucleus for atom, _ in found):
            kind = "integer" if culprit.nucleus in bound else _guess(culprit, None, "")
            known = names.declared.get(culprit.nucleus)
            if known:
                kind = "function" if known.term is None else _kind_beside(known.term, culprit)
            marks = culprit.above if known else ()
            found.insert(0, (replace(culprit, above=marks), kind))
            if any(culprit.nucleus in _bound_by(atom) for atom in everywhere(atoms)):
                self._after_a_sum.append(culprit.nucleus)
        # Beside a norm or a transpose, the usual letters for points are likely vectors.
        has_vectors = any(atom.is_sign("‖", "⟨", "⊤", "∇") for atom in everywhere(atoms))
        for atom, kind in found:
            is_a_point = has_vectors and kind == "scalar" and atom.text in "gmuvwxyzθ"
            self._record(atom, "vector" if is_a_point else kind, [other for other, _ in found])

    def _record(self, atom: Atom, kind: str, others: list[Atom]) -> None:
        steps = {spelled(x.below) for x in others if x.nucleus == atom.nucleus and x.below}
        is_stepping = any(("+" in x or "-" in x) and "|" not in x for x in steps)
        if atom.below and kind != "function" and is_stepping:
            atom, kind = replace(atom, below=()), "sequence" if kind == "scalar" else "vectors"
        name = _as_typed(atom)
        place, earlier = self._found.get(name, (atom.place, "scalar"))
        if {kind, earlier} in ({"sequence", "vector"}, {"vectors", "vector"}, set(_SEQUENCES)):
            kind = earlier = "vectors"
        self._found[name] = place, kind if earlier == "scalar" else earlier

    def message(self, comment: str) -> str:
        """`comment` has %s for the directive."""
        stems = tuple(f"{x}_" for x, (_, kind) in self._found.items() if kind in _SEQUENCES)
        found = [each for each in self._found.items() if not each[0].startswith(stems)]
        listed = found[:_MOST_LISTED]
        names = ", ".join(name for name, _ in listed) + ", …" * (len(found) > len(listed))
        verb = "are" if listed[1:] else "is"
        lines = [
            f"{listed[0][1][0]}: {names} {verb} not declared. Put these before the first use, "
            "and correct the kinds and sizes, which are guesses:"
        ]
        for kind in _ORDER:
            if group := [name for name, (_, guess) in listed if guess == kind]:
                word = "sequence" if kind == "vectors" else kind
                lines.append(comment % f"{word} {', '.join(group)}{_SHAPES.get(kind, '')}")
        for index in dict.fromkeys(self._after_a_sum):
            lines.append(
                f"{index} occurs after its sum has ended: a sum covers one term, so bracket it"
            )
        return "\n".join(map(printable, lines))


def _kind_beside(declared: Term, atom: Atom) -> str:
    """Of a name that is a declared one with more scripts."""
    if declared.shape is None and not atom.below:
        return "scalar"
    return "matrix" if declared.shape and declared.columns is not ONE else "vector"


def _as_typed(atom: Atom) -> str:
    text = spelled([atom])
    if atom.kind == "word":
        text = text.replace(atom.text, f"\\mathrm{{{atom.text}}}", 1)
    letters = (f"{GREEK[x]} " if x in GREEK else x for x in text)
    return "".join(letters).replace(" _", "_").replace(" ^", "^").replace(" }", "}").strip()


def _bound_by(atom: Atom) -> list[str]:
    if not atom.is_sign("∑", "∏"):
        return []
    parts = split(atom.below, "=", "≤", "<", "∈")
    return [each.nucleus for each in parts[len(parts) == 3] if each.is_name]


def _names(atoms: Atoms, names: Names, bound: set[str], where: str) -> Iterator[tuple[Atom, str]]:
    at = 0
    while at < len(atoms):
        atom, following = atoms[at], atoms[at + 1] if atoms[at + 1 :] else None
        below, above, length = atom.below, atom.above, built_ins.run_of_letters(atoms, at)
        if not length and (match := names.match(atoms, at)):
            below, above, length = match.below, match.above, match.end - at
        elif not length and atom.is_name and not _needs_none(atoms, at, bound, where):
            is_indexed = any(each.nucleus in bound for each in everywhere(below))
            before = atoms[at - 1].text if at else where
            kind = _guess(atom, following, "index" if where == "index" else before)
            kind = "vector" if is_indexed and kind == "scalar" else kind
            kind = "function" if _is_plainly_called(atoms, at) else kind
            # On a function, a prime is its derivative.
            signs = ("*", "\\star") if kind == "function" else ("*", "\\star", "'")
            marks = [x for x in above[:1] if x.is_sign(*signs)]
            yield replace(atom, below=() if is_indexed else below, above=tuple(marks)), kind
            if not any(each.is_sign("+", "-") for each in below):
                below = ()
        for part in atom.parts:
            is_slope = atom.kind == "fraction" and all(x and x[0].text == "d" for x in atom.parts)
            yield from _names(part, names, bound | {"d", "\\mathrm{d}"} if is_slope else bound, "")
        role = "norm" if atom.is_sign("‖", "|", "⟩") else "index" if not atom.is_sign("∇") else "‖"
        yield from _names(below, names, bound, "random" if atom.is_letter("E") else role)
        yield from _names(above, names, bound, "index" if atom.is_sign("∑", "∏") else "power")
        at += length or 1


def _is_plainly_called(atoms: Atoms, at: int) -> bool:
    """Nobody brackets one name as a factor, or a list."""
    ahead = atoms[at + 1 : at + 4]
    if not ahead[2:] or not ahead[0].is_sign("(") or not ahead[1].is_name:
        return False
    is_closed = ahead[2].is_sign(")") and not ahead[1].above
    return is_closed or ahead[2].is_sign(",", ";", "|", "‖")


def _needs_none(atoms: Atoms, at: int, bound: set[str], where: str) -> bool:
    atom, following = atoms[at], atoms[at + 1] if atoms[at + 1 :] else None
    if atom.kind == "word":
        is_prose = following is None or atom.text in (*logic.KEYWORDS, "Id")
        is_known = built_ins.is_known(atom.text) or means.is_a_moment(atom, following)
        return is_known or where in ("norm", "index") or is_prose
    is_marked = bool(atom.below) or any(x.is_sign("*", "\\star") for x in atom.above[:1])
    is_a_policy = atom.is_letter("π") and _is_plainly_called(atoms, at)
    is_a_number = atom.is_letter("e", "π") and not is_marked and not is_a_policy
    is_constant = atom.is_letter("I") or is_a_number
    is_set = atom.is_letter("R", "Z") and atom.font == "mathbb"
    is_mark = atom.is_letter({"power": "T", "norm": "F"}.get(where, ""))
    return (
        is_constant
        or is_set
        or is_mark
        or atom.nucleus in bound
        or means.is_a_moment(atom, following)
    )


def _guess(atom: Atom, following: Atom | None, before: str) -> str:
    is_called = following is not None and following.is_sign("(")
    if before in ("index", "random"):
        return "integer" if before == "index" else "random"
    if is_called and (atom.text in _FUNCTION_LETTERS or atom.kind == "word" or before == "∇"):
        return "function"
    if is_called and atom.font == "mathcal":
        return "function"
    is_transposed = any(each.is_sign("⊤") or each.is_letter("T") for each in atom.above)
    is_bold = atom.font.startswith(("mathbf", "bold")) or "vec" in atom.accents
    if atom.text[0].isupper() and (is_bold or is_transposed or atom.text not in "LNTKC"):
        return "matrix"
    is_a_point = before in ("‖", "⟨") and atom.text not in ("α", "η", "λ")
    return "vector" if is_bold or is_transposed or is_a_point else "scalar"
