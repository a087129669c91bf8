"""A process as one statement over sequences, and its proof from those of the base and the step."""

from collections.abc import Callable, Sequence
from typing import Any

from ...kernel.axioms import Law
from ...kernel.errors import Rejected
from ...kernel.lemmas import applied, variables_of
from ...kernel.logic import negate
from ...kernel.meaning import assumed, meaning
from ...kernel.replay import granted
from ...kernel.scopes import between, each
from ...kernel.terms import (
    FUNCTIONS,
    VARIABLES,
    ZERO,
    Statement,
    Term,
    all_of,
    at_least,
    equal,
    make,
    number,
    replace,
    subterms,
    variable,
)
from ...notation.plain import show
from ..base.quantifiers import generalised
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_substitution,
    cases,
    clash,
    combine,
    evaluated,
    implication,
    restate,
)
from ..certify import certify, laws_of
from .matching import Known, matched
from .process import COUNTER, Process


class Sequences:
    """Each moving variable and each state as a function of the step's number, from 0.

    The hypotheses run up to any step T, and the goal is about that step.
    """

    def __init__(self, process: Process) -> None:
        self.process = process
        changing = (*process.moving, *process.states)
        taken = {
            term.data if term.operator in VARIABLES else term.data[0]
            for term in subterms(*process.roots)
            if term.operator in (*VARIABLES, *FUNCTIONS) and term not in changing
        }

        def unused(name: str) -> str:
            while name in taken:
                name += "_"
            taken.add(name)
            return name

        # Before a bracket, a prime or a ∇ would read as a derivative in the step's number.
        plain = {x: "g" if x.data == "∇L" else x.data.replace("′", "") for x in changing}
        self.names = {each: unused(name) for each, name in plain.items()}
        self.index, self.last = variable(unused("t")), variable(unused("T"))
        self.statement = self._statement()

    def values(self, count: Term) -> dict[Term, Term]:
        values = {COUNTER: count}
        for old, name in self.names.items():
            values[old] = (
                make("mapping", *old.shape, count, data=(name, ()))
                if old.shape
                else make("apply", count, data=(name, (0,), "real"))
            )
        return values

    def at(self, term: Term, count: Term) -> Term:
        return replace(term, self.values(count))

    def _statement(self) -> Statement:
        process, t, last = self.process, self.index, self.last
        given = [
            make("for_range", self.at(each, t), t, ZERO, last) if process.varies(each) else each
            for each in process.given
        ]
        given += [self.at(each, ZERO) for each in process.at_start]
        for state, first, following in zip(
            process.states, process.first, process.following, strict=True
        ):
            update = equal(self.at(state, t + 1), self.at(following, t))
            given += [self.at(equal(state, first), ZERO)]
            given += [make("for_range", update, t, ZERO, last - 1)]
        counts = make("integer", last), at_least(last, 0)
        goal = self.at(process.goal, last)
        return Statement(goal, tuple(dict.fromkeys(given)), (*process.assumptions, *counts))


def certificate(sequences: Sequences, invariant: Sequence[Term], base: Any, step: Any) -> Any:
    """The kernel's induction, with the certificates of `Process.base` and `.step` as its lemmas.

    `base` may be None where its goal is empty. Raises `Rejected` if the lemmas do not fit.
    """
    lemmas = [step] if base is None else [step, base]
    last = _Induction(sequences, all_of(invariant), lemmas).proof()
    return certify(sequences.statement, "proved", last, lemmas=lemmas)


def required(goal: Term, known: Known) -> Step:
    if step := matched(goal, known):
        return step
    raise Rejected(f"the induction needs {show(goal, 200)}, which its lemmas do not give")


def with_lemma(laws: Sequence[Law], place: int, known: Known, values: dict[Term, Term]) -> Known:
    """With a lemma's conclusion at these values. Any other variable stands for itself."""
    terms = [values.get(each, each) for each in variables_of(laws[place])]
    premises, conclusion = applied(laws[place], terms)
    needed = required(all_of(premises), known)
    return known.with_(Step(conclusion, "lemma", (number(place), *terms), (needed,)))


class _Induction:
    def __init__(self, sequences: Sequences, invariant: Term, lemmas: list[Any]) -> None:
        self.sequences, self.process, self.last = sequences, sequences.process, sequences.last
        self.laws = laws_of(lemmas)
        self.invariant = assumed(invariant)
        self.granted = Known(map(assume, granted(sequences.statement)))

    def holds(self, count: Term) -> Term:
        return self.sequences.at(self.invariant, count)

    def proof(self) -> Step:
        last = self.last
        inside = restate(
            between(last, ZERO, last),
            *(self.granted.steps[each] for each in (make("integer", last), at_least(last, 0))),
            combine(at_least(last, last)),
        )
        always = each(self.holds, ZERO, last)
        using = [evaluated(make("integer", ZERO)), self._base(), self._step()]
        now = axiom(
            "instance", always, last, using=[axiom("induction", always, using=using), inside]
        )
        known = self._at(self.granted.with_(now), last, inside)
        claim = meaning(self.sequences.statement.goal)
        return required(all_of([claim.defined, claim.value]), self._with_lemma(0, known, last))

    def _at(self, known: Known, count: Term, inside: Step) -> Known:
        """With the hypotheses about this step, which is `inside` the range up to T."""
        ranged = (x for x in self.granted.steps if x.operator == "each")
        instances = [
            axiom("instance", formula, count, using=[self.granted.steps[formula], inside])
            for formula in ranged
            if formula.arguments[1:] == (ZERO, self.last)
        ]
        return known.with_(inside, *instances)

    def _with_lemma(self, place: int, known: Known, count: Term) -> Known:
        return with_lemma(self.laws, place, known, self.sequences.values(count))

    def _pairs(self, count: Term, value: Callable[[int], Term]) -> dict[Term, Term]:
        states = enumerate(self.process.states)
        return {self.sequences.at(state, count): meaning(value(k)).value for k, state in states}

    def _base(self) -> Step:
        at, start = self.sequences.at, at_least(self.last, 0)
        zero = evaluated(all_of([make("integer", ZERO), at_least(ZERO, 0)]))
        inside = restate(between(ZERO, ZERO, self.last), zero, self.granted.steps[start])
        known = self._at(self.granted, ZERO, inside)
        pairs = self._pairs(ZERO, lambda k: at(self.process.first[k], ZERO))
        # The base has the first states' values in place, also in its hypotheses.
        stated = [at(assumed(each), ZERO) for each in self.process.given]
        for formula in (x for x in stated if replace(x, pairs) is not x):
            known.add(_with_values(required(formula, known), pairs, known))
        known = self._with_lemma(1, known, ZERO) if self.laws[1:] else known
        return _from_values(self.holds(ZERO), pairs, known)

    def _step(self) -> Step:
        known, t = self.granted.opened(ZERO, self.last - 1)
        early = known.steps[make("integer", t)]
        below = combine(at_least(self.last, t), restate(at_least(self.last - 1, t), early))
        before, after = self.holds(t), self.holds(t + 1)
        known = self._at(known, t, restate(between(t, ZERO, self.last), early, below))
        known = self._with_lemma(0, known.with_(assume(before)), t)
        pairs = self._pairs(t + 1, lambda k: self.sequences.at(self.process.following[k], t))
        either = implication(before, after, _from_values(after, pairs, known))
        everywhere = each(
            lambda i: make("or", negate(self.holds(i)), self.holds(i + 1)), ZERO, self.last - 1
        )
        return generalised(everywhere, t, either)


def _from_values(formula: Term, pairs: dict[Term, Term], known: Known) -> Step:
    """A formula about the states, from the same about their values."""
    inside = set(subterms(formula))
    pairs = {state: value for state, value in pairs.items() if state in inside}
    shown = required(replace(formula, pairs), known)
    return by_substitution(
        formula, [required(equal(*pair), known) for pair in pairs.items()], shown
    )


def _with_values(step: Step, pairs: dict[Term, Term], known: Known) -> Step:
    """The converse. If it failed of the values, then it would fail of the states."""
    formula = replace(step.formula, pairs)
    denied = _from_values(negate(step.formula), pairs, known.with_(assume(negate(formula))))
    either = axiom("excluded_middle", formula)
    return cases(formula, either, [assume(formula), clash(step, denied)])
