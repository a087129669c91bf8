"""One display, or one formula of a directive, as the links that it states."""

from dataclasses import dataclass

from ....kernel.errors import Rejected
from ....kernel.terms import Term
from ...text import shapes
from ..source.atoms import Atoms
from ..source.rows import Rows
from ..source.tokens import Place
from . import logic
from .context import Context
from .names import WHOLE
from .parser import Parser
from .quantifiers import Link
from .sizes import Resized

_DECLARE = "Is it declared with the right shape?"


@dataclass(frozen=True)
class Formula:
    term: Term
    place: Place
    notes: tuple[str, ...] = ()  # On how it was read.
    subject: Term | None = None  # What it would define: see `Link`.


def read_formulas(atoms: Atoms, context: Context, are_given: bool) -> list[Formula]:
    """Raises `Undeclared`, or `StatementError` with the place."""
    rows = Rows(atoms)
    for remark in rows.remarks if are_given else ():
        remark.refuse(f"`{remark.text}` would be passed over. Write this hypothesis in a `given`")
    remarks = [f"the words `{each.text}` were passed over" for each in rows.remarks]
    found = []
    for statement in rows.statements:
        parser = Parser(statement, context)
        try:
            links = _links(parser)
        except Rejected as error:
            fix = shapes.DECLARE if context.names.are_open else _DECLARE
            parser.last.refuse(str(error).replace(shapes.DECLARE, fix))
        notes = *parser.notes, *remarks
        found += [Formula(link.formula, link.place, notes, link.subject) for link in links]
        context.names = parser.names
    return found


def _links(parser: Parser) -> list[Link]:
    wholes = parser.names.of_kind(*WHOLE)
    only = wholes[0] if len(wholes) == 1 and parser.names.of_kind("size") else None
    while True:
        try:
            links = logic.links(parser)
            if parser.peek():
                parser.stuck()
            if any(link.formula.sort != "f" for link in links):
                raise Rejected(
                    "this has no relation, so it claims nothing. A comma or \\qquad starts a new "
                    "statement, and each needs its own =, \\le or the like"
                )
            parser.sizes.finish([link.formula for link in links], only)
            return links
        except Resized:
            parser.restart()
