"""A rule that was read from code: its recurrences, as terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace as with_fields
from typing import Any

from ..symbolic.kernel.terms import ONE, TRUE, Term, fold, make, rebuild, replace, subterms
from ..symbolic.learning.rules.recurrence import COUNTER, Recurrence, quantities
from ..symbolic.learning.rules.rule import LayerAt, Rule, require_kind, with_our_sizes
from ..symbolic.statements.errors import StatementError
from ..symbolic.statements.from_sympy import Reader
from ..symbolic.statements.to_sympy import to_sympy
from ..symbolic.verdicts import verdict  # noqa: F401 (it lets terms be pickled)
from . import scalars
from .arrays import Array
from .errors import Unreadable
from .sizes import COLUMNS, ROWS, shape_of_parameters, simplest

# With a ′ after them, these are variables of ours. No state may have one.
OWN_NAMES = frozenset({"t", "i", "j", "ξ", "rows", "columns", "gradient", "parameters"})


def gradient(layer: bool) -> Array:
    return Array.unknown("gradient′", shape_of_parameters(layer))


def parameters(layer: bool) -> Array:
    return Array.unknown("parameters′", shape_of_parameters(layer))


def state_name(keys: Sequence[Any], taken: set[str]) -> str:
    """After the last word on the way to the state, if there is one. It is added to `taken`."""
    stem = next((x for x in reversed(keys) if isinstance(x, str) and x.isidentifier()), "state")
    names = (f"{stem}{count if count > 1 else ''}" for count in range(1, len(taken) + 2))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def changed(recurrence: Recurrence, change: Callable[[Term], Term]) -> Recurrence:
    parts = recurrence.states, recurrence.first, recurrence.following
    states, first, following = (tuple(map(change, each)) for each in parts)
    return Recurrence(change(recurrence.step), states, first, following, change(recurrence.sizes))


def _is_counter(state: Term, first: Term, following: Term) -> bool:
    steps = (scalars.add(state, ONE), ONE + state) if not state.shape else ()
    return following in steps and first.operator == "number"


def recurrence(step: Array, states: Sequence[tuple[Array, Array, Array]]) -> Recurrence:
    """Each state is `Array.unknown`, its first value and its next. The step is new minus old.

    A counter becomes `COUNTER`, and states that the step never comes to depend on are left out.
    """
    if any(len({part.shape for part in state}) > 1 for state in states):
        raise Unreadable("a part of its state changes shape from one step to the next")
    rows = {own.term: (first.whole, later.whole) for own, first, later in states}
    known = {x: scalars.add(COUNTER, row[0]) for x, row in rows.items() if _is_counter(x, *row)}
    needed, waiting = set[Term](), [step.whole]
    while waiting:
        new = (rows.keys() & subterms(waiting.pop())) - needed - known.keys()
        needed |= new
        waiting += [rows[state][1] for state in new]
    kept = tuple(state for state in rows if state in needed)
    first, following = (tuple(rows[state][index] for state in kept) for index in (0, 1))
    return changed(Recurrence(step.whole, kept, first, following), lambda x: replace(x, known))


class _TermRule(Rule):
    """A rule that SymPy never sees: it gives its recurrences in place of `init` and `update`."""

    remark = "as traced from code, without rounding or overflow: that reading is not certified"

    __eq__, __hash__ = object.__eq__, object.__hash__

    def recurrences(self, reader: Reader, at: Any) -> list[Recurrence]:
        raise NotImplementedError

    def multiplied(self, matrix: Callable[[Any], Any]) -> Rule:
        return _Multiplied(self, matrix)

    def update(self, at: Any, state: Any) -> tuple[Any, Any]:
        raise StatementError(
            "a rule that was read from code has no SymPy form, so another rule cannot call it. "
            "Combine the two in that library, and read the result"
        )

    def init(self, at: Any) -> Any:
        return self.update(at, ())


class TracedRule(_TermRule):
    """What `Rule.from_optax` and `Rule.from_torch` return. Printed, it shows its equations."""

    outcomes: tuple[Recurrence, ...]  # In `gradient`, `parameters`, and the keys of `originals`.
    originals: Mapping[Term | str, Any]
    layer: bool
    source: str  # The call that was read, and the library's version.
    run: Callable[..., list[Any]] | None  # The `RealCode`, which a pickled rule has lost.

    def __init__(
        self,
        outcomes: Sequence[Recurrence],
        originals: Mapping[Term | str, Any],
        layer: bool,
        source: str,
        run: Callable[..., list[Any]] | None = None,
    ) -> None:
        alike: dict[Recurrence, list[Term]] = {}
        for outcome in outcomes:
            alike.setdefault(with_fields(outcome, sizes=TRUE), []).append(outcome.sizes)
        merged = tuple(
            with_fields(outcome, sizes=simplest(sizes) if len(alike) > 1 else TRUE)
            for outcome, sizes in alike.items()
        )
        vars(self).update(outcomes=merged, originals=dict(originals), layer=layer, source=source)
        vars(self)["run"] = run

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"run": None}

    def __repr__(self) -> str:
        return f"<rule read from {self.source}>"

    def __str__(self) -> str:
        from .equations import equations

        return equations(self)

    def recurrences(self, reader: Reader, at: Any) -> list[Recurrence]:
        """One for each outcome of its comparisons of sizes. The fields of `at` are terms."""
        require_kind(self, isinstance(at, LayerAt))
        values = {ROWS: at.gradient.rows, COLUMNS: at.gradient.columns}
        values[gradient(self.layer).term] = at.gradient
        values[parameters(self.layer).term] = at.theta
        names = {}
        for key, original in self.originals.items():
            if isinstance(key, Term):
                values[key] = reader.read(original)
            else:
                names[key] = reader.symbols.declare(original)

        def visit(term: Term, parts: list[Term]) -> Term:
            if term.operator == "apply":
                return make("apply", *parts, data=(names[term.data[0]], *term.data[1:]))
            return rebuild(term, parts)

        return [changed(each, lambda term: fold(term, visit, values)) for each in self.outcomes]


class _Multiplied(_TermRule):
    """A traced rule whose step is multiplied by a SymPy matrix, `matrix(at)`."""

    layer = False

    def __init__(self, rule: _TermRule, matrix: Callable[[Any], Any]) -> None:
        vars(self).update(_rule=rule, _matrix=matrix)

    _rule: _TermRule
    _matrix: Callable[[Any], Any]

    def __repr__(self) -> str:
        return f"cv.naturalize({self._rule!r})"

    def recurrences(self, reader: Reader, at: Any) -> list[Recurrence]:
        outcomes = self._rule.recurrences(reader, at)
        symbols = type(at)(*(to_sympy(x, reader.symbols.originals) for x in quantities(at)))
        matrix = reader.read(*with_our_sizes(self._matrix(symbols)))
        return [with_fields(each, step=matrix * each.step) for each in outcomes]
