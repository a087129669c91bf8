"""How hard to try. Work is counted, never timed, so that a verdict is the same on every machine."""

import contextlib
from collections.abc import Callable, Iterator
from enum import IntEnum


class Effort(IntEnum):
    """The rounds of the search. Each may use the methods of those before it."""

    ALGEBRA = 0  # Rewriting, case splits and evident signs.
    LINEAR = 1  # Linear combinations of products of facts; a short completion.
    SQUARES = 2  # Sums of squares, bounds on functions, derivatives; a long completion.
    SOLVER = 3  # Z3, which leaves no certificate.


class Exhausted(Exception):
    """This stage of the search has used up its work."""


class Budget:
    """A unit is roughly twenty microseconds."""

    def __init__(self, units: float = 0) -> None:
        self.units = units

    def spend(self, units: float) -> None:
        self.units -= units
        if self.units < 0:
            raise Exhausted

    @contextlib.contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Let the block use this part of what is left. If that runs out, only the block ends."""
        kept = self.units * (1 - fraction)
        self.units -= kept
        try:
            with contextlib.suppress(Exhausted):
                yield
        finally:
            self.units = max(self.units, 0) + kept


class PausingBudget(Budget):
    """Each time that `interval` more units have been spent, it lets other work have a turn."""

    def __init__(self, units: float, interval: float, pause: Callable[[], None]) -> None:
        super().__init__(units)
        self._interval, self._until_pause, self._pause = interval, interval, pause

    def spend(self, units: float) -> None:
        super().spend(units)
        self._until_pause -= units
        if self._until_pause < 0:
            self._until_pause = self._interval
            self._pause()
