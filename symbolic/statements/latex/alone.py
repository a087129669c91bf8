"""Formulas in LaTeX that come alone, as the goal or a hypothesis of `cv.prove`."""

import re
from collections.abc import Mapping
from contextlib import suppress

from ...kernel.terms import Term, conjuncts, dimensions, make
from ...notation.lettering import latex_name
from ..errors import StatementError
from ..from_sympy import Reader
from ..text.tokens import MOST_CHARACTERS, plain_name
from .formulas.assembly import completed
from .formulas.context import Context
from .formulas.formula import Formula, read_formulas
from .formulas.names import Declaration, Names, Undeclared, can_be_a_name, letters_in_scripts
from .formulas.properties import with_words_marked
from .formulas.ties import refuse_tied_names
from .source.atoms import Atoms, everywhere, spelled
from .source.layout import Layout
from .source.tokens import Place, Stream, Text, Token

_DELIMITED = re.compile(r"\s*(?:\$\$(.*)\$\$|\$(.*)\$|\\\[(.*)\\\]|\\\((.*)\\\))[\s.,]*", re.DOTALL)


def read_latex(
    reader: Reader, texts: Mapping[str, str], others: Mapping[str, Term]
) -> dict[str, Term]:
    """Both are by role, and the goal's is first. A name that the reader lacks is a real number."""
    atoms = {
        role: _atoms(with_words_marked(x, Place(role)), Place(role)) for role, x in texts.items()
    }
    known = _known(reader)
    given = [
        part for role, term in others.items() if role != "the goal" for part in conjuncts(term)
    ]
    context, formulas = Context(known, {}, given), list[Formula]()
    for role, each in atoms.items():
        try:
            links = read_formulas(each, context, are_given=role != "the goal")
        except Undeclared as error:
            Place(role).refuse(
                f"{spelled(error.args)} is not declared. Declare a vector or a matrix with "
                "--matrix, and a function with --function (in Python, use it in a SymPy part)"
            )
        if not links:
            raise StatementError(f"{role} is empty. Write a claim, such as x^2 \\ge 0")
        term = make("and", *(link.term for link in links)) if links[1:] else links[0].term
        formulas.append(Formula(term, Place(role), links[0].notes))
    _refuse_calls(atoms, set(context.names.declared) - set(known.declared))
    formulas = completed(formulas, context.names, reader, others.values())
    terms = dict(zip(atoms, (formula.term for formula in formulas), strict=True))
    given += (term for role, term in terms.items() if role != "the goal")
    refuse_tied_names(formulas, given, context.names)
    reader.notes += dict.fromkeys(note for formula in formulas for note in formula.notes)
    return terms


def _atoms(text: str, place: Place) -> Atoms:
    if len(text) > MOST_CHARACTERS:
        raise StatementError(f"{place} has over {MOST_CHARACTERS:,} characters. Split it")
    if delimited := _DELIMITED.fullmatch(text):
        text = delimited[delimited.lastindex or 0]
    if control := re.search(r"[\a\b\f\v]|\t(?=[a-z]{2})|\r(?=[a-z]{2})|\n(?=abla|eq)", text):
        place.refuse(f'{control[0]!a} is a control character. In Python, write LaTeX as r"..."')
    return Layout(Stream(Text(text, place)), {}).formula(Token("formula", place))


def _known(reader: Reader) -> Names:
    """The reader's names, by the spelling that they are printed in."""
    names, originals = Names(are_open=True), dict(reader.symbols.originals)
    sizes = dimensions(*(key for key in originals if isinstance(key, Term)))
    for key, original in originals.items():
        with suppress(StatementError):  # A name that is no LaTeX cannot be meant.
            name = plain_name(original.name)
            atoms = _atoms(latex_name(name), Place(name))
            if not atoms or not can_be_a_name(atoms):
                continue
            labels = letters_in_scripts(atoms)
            if isinstance(key, Term):
                kind = "matrix" if key.shape else "size" if key in sizes else "scalar"
                new = Declaration(kind, original, key, labels=labels)
            else:
                shape = tuple(map(reader.read, getattr(original, "sizes", ())))
                new = Declaration("either", original, None, shape, labels)
            if names.declared.get(spelled(atoms), new) != new:
                new = Declaration("twice", original)
            names = names.adding(atoms, new)
    return names


def _refuse_calls(formulas: Mapping[str, Atoms], introduced: set[str]) -> None:
    """A new name that only ever stands before a bracket is more likely a function."""
    called: dict[str, str] = {}
    plain = set()
    for role, atoms in formulas.items():
        inner = (
            part for atom in everywhere(atoms) for part in (*atom.parts, atom.below, atom.above)
        )
        for row in (atoms, *inner):
            for at, atom in enumerate(row):
                name = next((x for x in (spelled([atom]), atom.nucleus) if x in introduced), None)
                if name and row[at + 1 :] and row[at + 1].is_sign("("):
                    called.setdefault(name, role)
                else:
                    plain.add(name)
    for name in called.keys() - plain:
        Place(called[name]).refuse(
            f"is {name} a function? Declare it with --function, or write {name} \\cdot (...)"
        )
