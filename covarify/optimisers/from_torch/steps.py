"""From calls of `step` to one recurrence that holds at every step.

The first steps are read one by one, until the state keeps its form. Then a step is read at any
later number, from a guess at each value in the state: that it is fixed, or else that it counts, or
else that it is anything. A guess stands only if every way through that step bears it out.
"""

import dis
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...symbolic.kernel.terms import ONE, ZERO, Term, equal, number, subterms, whole_number
from ...symbolic.kernel.variables import free_variables
from ...symbolic.learning.rules.recurrence import COUNTER, Recurrence
from ...symbolic.statements.errors import StatementError
from .. import arrays, branches, operations, scalars
from ..arrays import Array
from ..errors import Frames, Unreadable, failure, frames_here, refusal
from ..sizes import COLUMNS, ROWS
from ..traced_rule import OWN_NAMES, gradient, parameters, recurrence, state_name
from .forks import Answers, Fork, Signs, explored, recall
from .instance import Code, Instance, Leaves
from .state import Path, in_words, is_users

MOST_FIRST_STEPS = 12
ON_THE_DATA = (
    "Python branches on a value that comes from the gradients or the parameters. Write the choice "
    "with torch.where, clamp, min or max"
)


@dataclass(frozen=True)
class Step:
    """What one step does. States go by their variables. One that is left out stays as it is."""

    move: Array
    following: dict[Array, Array]


@dataclass(frozen=True)
class Reading:
    step: Step
    first: dict[Array, Array]


class _NewForm(Exception):
    """The state has not settled into one form. It holds the path of a part that changed."""


class _NewGuess(Exception):
    """A guess at the state was wrong, and has been widened."""


def _where(formula: Term, then: Array, otherwise: Array) -> Array:
    if then == otherwise:
        return then
    return arrays.entrywise(operations.where, Array(scalars.indicator(formula)), then, otherwise)


def _either_step(formula: Term, then: Step, otherwise: Step) -> Step:
    following = {
        state: _where(formula, *(each.following.get(state, state) for each in (then, otherwise)))
        for state in then.following | otherwise.following
    }
    return Step(_where(formula, then.move, otherwise.move), following)


def _either(formula: Term, *outcomes: Reading | Exception) -> Reading | Exception:
    """Constants that the code rejects are no hypothesis: the other outcome stands for them too."""
    then, otherwise = outcomes
    if isinstance(then, Exception) or isinstance(otherwise, Exception):
        return otherwise if isinstance(then, Exception) else then
    both = then.first | otherwise.first
    first = {
        state: _where(formula, then.first.get(state, value), value) for state, value in both.items()
    }
    return Reading(_either_step(formula, then.step, otherwise.step), first)


def _is_range_check(error: Exception) -> bool:
    """Whether the optimiser's own `raise` or `assert` made it, rather than a stand-in's limits."""
    last = error.__traceback__
    assert last
    while last.tb_next:
        last = last.tb_next
    frame = last.tb_frame
    is_raise = dis.opname[frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    module = str(frame.f_globals.get("__name__"))
    return is_raise and (is_users(frame.f_globals) or module.startswith("torch.optim."))


class Tracer:
    def __init__(self, code: Code) -> None:
        self.code, self.signs = code, Signs(code.keywords.originals)
        self.data = {gradient(code.layer).term, parameters(code.layer).term}
        self.states: dict[tuple[Path, tuple[Term, ...]], Array] = {}
        self._names = set(OWN_NAMES)

    def trace(self, sizes: branches.Path) -> Recurrence:
        def read(constants: Answers) -> Reading | Exception:
            try:
                return _Steps(self, sizes, constants).read()
            except (Fork, StatementError):
                raise
            except Exception as error:
                if _is_range_check(error):
                    return error
                raise failure(error) from error

        reading = explored(read, _either)
        if isinstance(reading, Exception):
            raise failure(reading) from reading
        following = reading.step.following
        states = [(x, first, following.get(x, x)) for x, first in reading.first.items()]
        return recurrence(reading.step.move, states)

    def state(self, path: Path, like: Array) -> Array:
        """The variable for a value, named after the last key on the way to it."""
        if (path, like.shape) not in self.states:
            keys = [key.strip("_") for key in in_words(path).split(".")]
            name = state_name(keys, self._names)
            self.states[path, like.shape] = Array.unknown(f"{name}′", like.shape)
        return self.states[path, like.shape]

    def is_fixed(self, value: Array) -> bool:
        moving = self.data | {state.term for state in self.states.values()}
        return moving.isdisjoint(subterms(value.term))


class _Steps:
    """The reading for one outcome of the comparisons of sizes and of constants."""

    def __init__(self, tracer: Tracer, sizes: branches.Path, constants: Answers) -> None:
        self.tracer, self.sizes, self.constants = tracer, sizes, constants
        self.asked: dict[Term, Frames] = {}  # The states that Python has branched on.
        self.holds_from_start = True  # Whether the later step was read without using its number.

    def read(self) -> Reading:
        for count in range(1, MOST_FIRST_STEPS + 1):
            instance, early = self.first_steps(count)
            form, values, born = instance.look()
            try:
                later, guesses = self.later_step(count, form, values)
                break
            except _NewForm as error:
                changed = in_words(error.args[0])
        else:
            raise refusal(
                f"{changed} keeps changing in its length, its type or its keys, or is text or an "
                "array that changes. Keep the state in a fixed number of tensors and numbers"
            )
        kept = {path: state for path, state in guesses.items() if state in later.following}
        early[-1] = Step(early[-1].move, {state: values[path] for path, state in kept.items()})
        self.require_no_branch_on_data([*early, later])
        if count == 1 and self.holds_from_start:
            first = self.start(guesses, kept, early[0], born)
            if first is not None:
                return Reading(later, first)
        for index, step in reversed(list(enumerate(early))):
            later = _either_step(equal(COUNTER, index), step, later)
        return Reading(later, {state: Array(ZERO, state.shape) for state in later.following})

    def answer(self, formula: Term, start: int = 0, answers: Answers | None = None) -> bool:
        """`answers` are for what changes from step to step, at the steps from `start` on."""
        variables = set(free_variables(formula))
        if variables & self.tracer.data or any(each.shape for each in variables):
            raise Unreadable(ON_THE_DATA)
        if variables and variables <= {ROWS, COLUMNS}:
            return self.sizes.decide(formula)
        if (known := self.tracer.signs.settle(formula)) is not None:
            return known
        states = variables & {state.term for state in self.tracer.states.values()}
        if COUNTER not in variables and not states:
            return recall(formula, self.constants)
        if answers is None:
            raise Unreadable(ON_THE_DATA)
        if (known := self.tracer.signs.settle(formula, start)) is not None:
            self.holds_from_start = False
            return known
        self.asked |= dict.fromkeys(states, frames_here())
        return recall(formula, answers)

    def first_steps(self, count: int) -> tuple[Instance, list[Step]]:
        """A new optimiser after some steps. Between them, what came from the data is a state."""
        instance, steps = Instance(self.tracer.code, self.answer), list[Step]()
        for index in range(count):
            values = instance.look()[1]
            if index:
                moving = {
                    x: value for x, value in values.items() if not self.tracer.is_fixed(value)
                }
                states = {path: self.tracer.state(path, value) for path, value in moving.items()}
                steps[-1].following.update({states[path]: moving[path] for path in moving})
                instance.load(states)
            steps.append(Step(self.stepped(instance, number(index)), {}))
        return instance, steps

    def stepped(self, instance: Instance, count: Term) -> Array:
        try:
            return instance.step(count)
        except (Fork, StatementError):
            raise
        except Exception as error:
            if count is ZERO:
                raise
            raise failure(error) from error  # No check of a range waits for a later step.

    def step_from(
        self, count: int, values: Leaves, at: Term, answer: Callable[[Term], bool]
    ) -> tuple[Array, dict[Path, Any], Leaves]:
        instance, _ = self.first_steps(count)
        instance.answer = answer
        instance.load(values)
        return self.stepped(instance, at), *instance.look()[:2]

    def later_step(self, count: int, form: dict[Path, Any], values: Leaves) -> tuple[Step, Leaves]:
        """Any step from number `count` on, and what stands for each value before it."""
        state = self.tracer.state
        guesses = {x: y if self.tracer.is_fixed(y) else state(x, y) for x, y in values.items()}
        rates: dict[Path, Term] = {}

        def counted(path: Path, steps: int) -> Array:
            start = values[path].term.data + rates[path].data * (steps - count)
            term = scalars.add(scalars.multiply(rates[path], COUNTER), number(start))
            return Array(term, values[path].shape)

        def widen(path: Path, found: Array) -> None:
            rate = operations.subtract(found.term, values[path].term)
            is_count = whole_number(rate) and scalars.are_numbers(values[path].term)
            if is_count and path not in rates and form[path] is not bool:
                rates[path] = rate
                guesses[path] = counted(path, 0)
            else:
                rates.pop(path, None)
                guesses[path] = state(path, found)

        def run(answers: Answers) -> Step:
            answer = partial(self.answer, start=count, answers=answers)
            move, later_form, found = self.step_from(count, guesses, COUNTER, answer)
            if later_form != form:
                raise _NewForm(
                    next(x for x in form | later_form if form.get(x) != later_form.get(x))
                )
            states = set(self.tracer.states.values())
            following = {guesses[x]: found[x] for x in found if guesses[x] in states}
            wrong = [
                path
                for path in found
                if guesses[path] not in states
                and found[path] != (counted(path, 1) if path in rates else guesses[path])
            ]
            for path in wrong:
                widen(path, found[path])
            if wrong:
                raise _NewGuess
            return Step(move, following)

        while True:
            self.asked, self.holds_from_start = {}, True
            try:
                return explored(run, _either_step), guesses
            except _NewGuess:
                continue

    def require_no_branch_on_data(self, steps: list[Step]) -> None:
        tainted, size = set(self.tracer.data), 0
        uses = [(x.term, subterms(y.term)) for step in steps for x, y in step.following.items()]
        while len(tainted) > size:
            size = len(tainted)
            tainted |= {state for state, parts in uses if not tainted.isdisjoint(parts)}
        for state in tainted & self.asked.keys():
            raise refusal(ON_THE_DATA, self.asked[state])

    def start(
        self, guesses: Leaves, kept: Leaves, first: Step, born: Leaves
    ) -> dict[Array, Array] | None:
        """Values from which the later step is the first step too, if there are plain ones.

        Mostly the state is made of zeros just before that step. Then it needs no case of its own.
        """
        before = Instance(self.tracer.code, self.answer).look()[1]
        data = gradient(self.tracer.code.layer), parameters(self.tracer.code.layer)
        options = {}
        for path, state in kept.items():
            plain = Array(ZERO, state.shape), Array(ONE, state.shape)
            found = dict.fromkeys([before.get(path), born.get(path), *plain, *data])
            options[path] = [each for each in found if each and each.shape == state.shape]
        fixed = {x: Array(_at_start(y.term), y.shape, y.axes) for x, y in guesses.items()}
        while all(options.values()):
            values = {path: each[0] for path, each in options.items()}
            try:
                move, _, found_next = self.step_from(1, fixed | values, ZERO, self.answer)
            except Exception:  # From these values the code takes another way.
                return None
            wrong = [x for x, state in kept.items() if found_next.get(x) != first.following[state]]
            if not wrong:
                return {kept[x]: values[x] for x in kept} if move == first.move else None
            # One that is wrong makes those that are computed from it wrong too.
            options[min(wrong, key=lambda x: len(subterms(first.following[kept[x]].term)))].pop(0)
        return None


def _at_start(root: Term) -> Term:
    """A count, or a fixed value, before the first step."""
    if COUNTER not in subterms(root):
        return root
    return root.arguments[-1] if root.operator == "add" else ZERO
