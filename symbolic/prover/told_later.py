"""A proof in words that is only written if someone reads it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any


class ToldLater:
    """The lines that `tell(*arguments)` gives. It pickles if they do."""

    def __init__(self, tell: Callable[..., Iterable[str]], *arguments: Any) -> None:
        self._tell, self._arguments = tell, arguments

    @cached_property
    def _lines(self) -> tuple[str, ...]:
        return tuple(self._tell(*self._arguments))

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)
