"""Claims: functions that ask the prover, marked with the verdict they should get."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    from .symbolic.verdicts.verdict import Verdict

    Body = Callable[[], Verdict | Iterable[Verdict]]

# Each module lists the claims it made under this name, so that none is lost without a word.
MADE = "__claims__"
# A runner keeps each verdict here, so that a claim that others pass in `using` is proved once.
VERDICTS: ContextVar[dict[Claim, Verdict] | None] = ContextVar("verdicts", default=None)
_STATUSES = ("proved", "conditional", "refuted", "undecided")


class ClaimError(Exception):
    """A claim is written wrongly."""


@dataclass(frozen=True, eq=False)
class Claim:
    """A function marked with `cv.claim`. Calling it gives its own verdict."""

    function: Body
    title: str | None
    source: str | None
    expect: str
    uses: tuple[Claim | str, ...]
    corrected_by: Claim | str | None
    namespace: dict[str, Any] = field(repr=False)  # Of the module that made it.
    line: int

    @property
    def name(self) -> str:
        """Its name in its module, which is the function's unless a factory made it."""
        bound = (name for name, value in self.namespace.items() if value is self)
        own = getattr(self.function, "__name__", "claim")
        return own if self.namespace.get(own) is self else next(bound, own)

    def resolve(self, reference: Claim | str) -> Claim:
        """The claim that `uses` or `corrected_by` refers to."""
        found = self.namespace.get(reference) if isinstance(reference, str) else reference
        if not isinstance(found, Claim):
            raise ClaimError(
                f"{self.name} refers to {reference!r}, but its file has no such claim: "
                "define it there, or import it"
            )
        return found

    def __call__(self) -> Verdict:
        kept = VERDICTS.get()
        if kept is None:
            return self._run()
        if self not in kept:
            kept[self] = self._run()
        return kept[self]

    def _run(self) -> Verdict:
        from .symbolic.verdicts.verdict import Verdict, weakest

        returned: Any = self.function()
        several = inspect.isgenerator(returned) or isinstance(returned, list | tuple)
        verdicts = list(_yielded(returned)) if several else [returned]
        fix = "return or yield the verdict of cv.prove(...)"
        if not verdicts:
            raise ClaimError(f"the claim gave no verdict: {fix}")
        for verdict in verdicts:
            if not isinstance(verdict, Verdict):
                kind = "None" if verdict is None else f"a value of type {type(verdict).__name__}"
                raise ClaimError(f"the claim gave {kind}, not a verdict: {fix}")
        if self.expect == "refuted" and len(verdicts) > 1:
            raise ClaimError(
                f'a claim that expects "refuted" gives one verdict, not {len(verdicts)}: '
                "make each its own claim"
            )
        return weakest(verdicts) if several else returned


def _yielded(results: Any) -> Iterable[Any]:
    """All results. A `return verdict` after a `yield` counts too, where Python would drop it."""
    last = yield from results
    if last is not None:
        yield last


@overload
def claim(title: Body, /) -> Claim: ...
@overload
def claim(
    title: str | None = None,
    *,
    source: str | None = None,
    expect: str = "proved",
    uses: Iterable[Claim | str] = (),
    corrected_by: Claim | str | None = None,
) -> Callable[[Body], Claim]: ...
def claim(
    title: Body | str | None = None,
    *,
    source: str | None = None,
    expect: str = "proved",
    uses: Iterable[Claim | str] = (),
    corrected_by: Claim | str | None = None,
) -> Claim | Callable[[Body], Claim]:
    """Mark a function as a claim, for `covarify check` and pytest to find.

    The function returns a verdict, or yields several and is as weak as the weakest. The claim
    passes when that verdict is `expect` and all the claims it `uses` pass. `uses` and
    `corrected_by` take claims, or their names in the same file.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> @cv.claim("The root of a square", expect="refuted")
    ... def root_of_square():
    ...     return cv.prove(cv.equal(sympy.sqrt(x**2), x))
    >>> print(root_of_square().status)
    refuted
    """
    if expect not in _STATUSES:
        raise ClaimError(f"expect must be one of {', '.join(_STATUSES)}, not {expect!r}")
    used = tuple(uses) if isinstance(uses, Iterable) and not isinstance(uses, str) else (uses,)
    for reference in used if corrected_by is None else (*used, corrected_by):
        if not isinstance(reference, Claim | str):
            raise ClaimError(f"uses and corrected_by take claims or their names, not {reference!r}")
    heading = None if title is None or callable(title) else str(title)

    def mark(function: Body) -> Claim:
        if not callable(function) or isinstance(function, Claim):
            raise ClaimError("cv.claim goes once, above a function that returns a verdict")
        frame = sys._getframe()
        while frame.f_code.co_name != "<module>" and frame.f_back:
            frame = frame.f_back
        origin = None if source is None else str(source)
        place = frame.f_globals, frame.f_lineno
        made = Claim(function, heading, origin, str(expect), used, corrected_by, *place)
        frame.f_globals.setdefault(MADE, []).append(made)
        return made

    return mark(title) if callable(title) else mark


def claims_in(namespace: dict[str, Any]) -> list[Claim]:
    """The claims that a module made, in order, without those that it imported."""
    made: list[Claim] = namespace.get(MADE, [])
    for each in made:
        if namespace.get(each.name) is not each:
            raise ClaimError(
                f"the claim {each.name} on line {each.line} is hidden: give each claim a name "
                "that nothing else in the file has, outside any class or function"
            )
    return made
