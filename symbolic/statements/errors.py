"""What `prove` raises."""


class StatementError(ValueError):
    """A statement cannot be read. The message names the cause and the fix.

    >>> import covarify as cv
    >>> try:
    ...     cv.prove(True)
    ... except cv.StatementError as error:
    ...     print(str(error)[:34])
    the goal is the Python value True,
    """


class ContradictoryHypotheses(ValueError):
    """No point meets the hypotheses, so any goal would follow from them.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> try:
    ...     cv.prove(x > 5, given=[x > 1, x < 0])
    ... except cv.ContradictoryHypotheses as error:
    ...     print(str(error).splitlines()[0])
    the hypotheses contradict each other: x > 1, x < 0
    """
