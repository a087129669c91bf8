"""Whether a learning rule takes the same step in every chart."""

from collections.abc import Callable
from typing import Any

from ...verdicts.verdict import Status, Verdict, finding_of, weakest
from ..reparameterization import Reparameterization
from . import all_steps, map_classes
from .counterexample_search import refute_covariance
from .covariance_proofs import Claim, FirstSteps, claims_of_all_steps
from .map_classes import MapClass, Pair
from .maps import Given, class_of
from .outcomes import where_possible
from .recurrence import ByRecurrence, is_traced
from .remarks import with_remarks
from .symbolic_steps import symbolic_outcomes

# For `steps="all"`: the steps in which a counterexample is sought before a proof, and after it.
_EARLY_STEPS, _LATE_STEPS = 2, 8


def covariance(
    rule: Any,
    under: Any,
    *,
    on: str = "everywhere",
    given: Any = None,
    steps: int | str = 1,
    timeout: float = 10,
) -> Verdict:
    """Whether the rule is first-order covariant, in all dimensions, under a class or one map.

    With P the map's Jacobian, "everywhere" asks P·step_f = step_g, and "batch" only that the
    outputs at hand change alike. That step_g is defined is assumed, and `given(at)` may add
    hypotheses in g's chart. A refutation has an `.example`, with a model and a map to run.
    A layer's rule takes a pair of classes, `under=(left, right)`, for P·step_f·Qᵀ = step_g.
    The verdict covers the first `steps` steps, or with `steps="all"` every step, by induction.

    >>> import covarify as cv
    >>> def descent(at):
    ...     return -at.gradient / 10
    >>> print(cv.covariance(descent, under="orthogonal").status)
    proved
    >>> print(cv.covariance(descent, under="scaling").status)
    refuted
    """
    if on not in ("everywhere", "batch"):
        raise ValueError(f'`on` must be "everywhere" or "batch", not {on!r}')
    maps = _maps(under, on)
    decide = _of_all_steps if isinstance(steps, str) and steps == "all" else _of_first_steps
    return with_remarks(decide(rule, maps, on, given, steps, timeout), [rule])


def _maps(under: Any, on: str) -> MapClass | Given | Pair:
    if isinstance(under, Reparameterization):
        if under._has_any_size:
            raise ValueError(
                "`under` needs a map with a Symbol for each parameter, not the MatrixSymbol "
                f'{under.parameters}. For any size, name a class of map, such as "linear"'
            )
        return Given(under)
    if not map_classes.is_pair(under):
        return map_classes.named(under)
    if on == "batch":
        raise ValueError('a layer rule is judged on its weight, so leave out on="batch"')
    return map_classes.named_pair(under)


def _of_first_steps(
    rule: Any, maps: MapClass | Given | Pair, on: str, given: Any, steps: Any, timeout: float
) -> Verdict:
    outcomes = symbolic_outcomes([rule], steps, given, layer=isinstance(maps, Pair))
    return _decide(
        maps,
        lambda kind: [FirstSteps(traced, kind, on) for traced in outcomes],
        lambda: refute_covariance(outcomes, maps, on, timeout),
        timeout,
    )


def _of_all_steps(
    rule: Any, maps: MapClass | Given | Pair, on: str, given: Any, steps: Any, timeout: float
) -> Verdict:
    step = all_steps.read([rule], given, layer=isinstance(maps, Pair))
    has_memory = any(each.has_memory for each in step.recurrences[0])

    def refute(count: int) -> Verdict | None:
        shared = rule if is_traced(rule) else ByRecurrence(rule)
        outcomes = symbolic_outcomes([shared], count, given, layer=isinstance(maps, Pair))
        return refute_covariance(outcomes, maps, on, timeout, shortest=True)

    verdict = _decide(
        maps,
        lambda kind: claims_of_all_steps(step, kind, on),
        lambda: refute(_EARLY_STEPS if has_memory else 1),
        timeout,
    )
    is_open = has_memory and finding_of(verdict).status is Status.UNDECIDED
    refuted = refute(_LATE_STEPS) if is_open else None
    return verdict if refuted is None else refuted


def _decide(
    maps: MapClass | Given | Pair,
    claims_under: Callable[[MapClass | Pair], list[Claim]],
    refute: Callable[[], Verdict | None],
    timeout: float,
) -> Verdict:
    """A proof by parts is quick, or known at once to fail, so it comes before any search."""
    if isinstance(maps, Given) and (refuted := refute()) is not None:
        return refuted
    kind = class_of(maps.psi) if isinstance(maps, Given) else maps
    widest = map_classes.BY_NAME["submersion"]
    claims = claims_under(kind or widest)
    # With more parameters, f's chart may have another outcome of a comparison of sizes than g's.
    is_covered = kind is not None and (kind != widest or len(claims) == 1)
    proofs = dict(where_possible(claims, lambda x: x.by_parts(timeout) if is_covered else None))
    may_fail = not all(proofs.values()) and not isinstance(maps, Given)
    if may_fail and (refuted := refute()) is not None:
        return refuted
    verdicts = where_possible(
        proofs, lambda x: proofs[x] or (x.by_search(timeout) if is_covered else x.undecided())
    )
    return weakest(verdict for _, verdict in verdicts)
