"""The ways to look at a statement. Each round makes one attempt in each of them."""

from functools import lru_cache
from typing import NamedTuple

from ..kernel.axioms import Law
from ..kernel.entries import has_literal_size
from ..kernel.meaning import meaning
from ..kernel.replay import granted
from ..kernel.terms import Statement, Term, fold, subterms
from .base.steps import assume
from .flows.equations import equations_in
from .indices.words import has_indices
from .matrix import long_products
from .sequences.scope import scope_of
from .structured import equivariance

MOST_TERMS = 3_000


class Setting(NamedTuple):
    """A way to look at a statement."""

    opaque: tuple[Term, ...] = ()  # The terms that are not multiplied out.
    by_entries: bool = False  # Whether matrices of a literal size are written out.
    keeps_tables: bool = False  # Whether each table is one letter, as `equivariance` needs.
    by_sequences: bool = False  # Whether instances, the ends of ranges and induction are tried.
    by_flows: bool = False  # Whether differential equations are solved, or followed from a start.
    lemmas: tuple[Law, ...] = ()
    after_lemmas: bool = False  # Whether a "for all" that a lemma has used is then set aside.


@lru_cache(maxsize=8)
def granted_once(statement: Statement) -> tuple[Term, ...]:
    """`granted`, remembered: each attempt needs it, and it takes the hypotheses' derivatives."""
    return tuple(granted(statement))


def settings(statement: Statement, lemmas: tuple[Law, ...] = ()) -> list[Setting]:
    """The ways to look at a statement, the likeliest first."""
    if lemmas:
        plain = [each._replace(lemmas=lemmas) for each in settings(statement)]
        is_general = any(map(has_indices, granted_once(statement)))
        sets_aside = is_general and not plain[0].by_flows
        return [plain[0]._replace(after_lemmas=True), *plain] if sets_aside else plain
    terms = subterms(*statement.formulas)
    explicit = any(term.operator in ("matrix", "entry") for term in terms)
    literal = [t for t in terms if t.operator == "matrix_variable" and has_literal_size(t)]
    found = [Setting(by_entries=explicit), *([Setting(by_entries=not explicit)] if literal else [])]
    goal = meaning(statement.goal).value
    if tables := equivariance.partners(goal):
        if equivariance.may_move(granted_once(statement)):
            found.insert(0, Setting(keeps_tables=True))
        elif any(tables.values()):
            found.append(Setting(keeps_tables=True))
    if large := _large_sums(goal):
        found.insert(0, Setting(large, explicit))
    if any(scope := scope_of(statement)):
        found.insert(0 if scope.ranges else len(found), Setting((), explicit, by_sequences=True))
    if equations := equations_in(map(assume, granted_once(statement))):
        place = 0 if any(each.has_feedback for each in equations) else len(found)
        found.insert(place, Setting((), explicit, by_flows=True))
    return found


def _large_sums(goal: Term) -> tuple[Term, ...]:
    """If multiplying out would be huge: the sums that stand on both sides of a relation."""

    def count(term: Term, parts: list[float]) -> float:
        if term.operator == "add":
            return sum(parts)
        size = 1.0
        if term.operator == "power" and term.arguments[1].operator == "number":
            parts = [parts[0]] * int(min(abs(term.arguments[1].data.floor()), 40))
        for part in parts if term.operator in ("multiply", "power", "transpose") else ():
            size = min(size * part, 1e30)
        return size

    sizes: dict[Term, float] = {}
    fold(goal, count, sizes)
    # The factors of a product such as (I + A)(I + B)(I + C)… are worth keeping much sooner.
    products = (term.arguments for term in sizes if term.operator == "multiply")
    rows = ({x: None for x in row if x.operator == "add" and x.shape} for row in products)
    factors = dict.fromkeys(x for row in rows if len(row) >= long_products.LONG for x in row)
    is_huge = max(sizes.values()) > MOST_TERMS
    if not is_huge and not factors:
        return ()
    relations = [term for term in sizes if term.sort == "f" and len(term.arguments) == 2]
    shared = {}
    for relation in relations[:200]:
        left, right = (subterms(side) for side in relation.arguments)
        shared.update(dict.fromkeys(filter(set(right).__contains__, left)))
    sums = [term for term in sizes if is_huge and term.operator == "add" and not term.shape]
    chosen = [term for term in sums if term in shared] or [t for t in sums if sizes[t] < 20]
    return tuple(chosen or (factor for factor in factors if factor in shared))
