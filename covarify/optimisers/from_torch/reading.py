"""`Rule.from_torch`: an optimiser's `step` is run on tensors that hold terms, and then checked.

Read `steps` first. `instance` is one optimiser, `state` what it remembers, and
`watch` how its code comes to meet the stand-ins of `traced_numbers` and `tensors`.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch

from ...symbolic.statements.errors import StatementError
from ..branches import for_each_outcome
from ..check import check
from ..errors import failure
from ..factories import check_call, source_of
from ..keywords import Keywords
from ..real_code import RealCode
from ..traced_rule import TracedRule
from .instance import Code
from .real_run import run
from .steps import Tracer


def read(factory: Any, layer: bool, given: Mapping[str, Any]) -> TracedRule:
    if isinstance(factory, torch.optim.Optimizer):
        raise TypeError(
            "cv.Rule.from_torch needs the optimiser's class, not an instance, whose constants are "
            f"already fixed. Write from_torch({type(factory).__name__}, lr=alpha)"
        )
    check_call("torch", factory, layer, given)
    keywords = Keywords(given)
    # PyTorch imports much on first use, which must not happen among the stand-ins.
    torch.optim.SGD([torch.zeros(1)]).step()
    code = Code(factory, keywords, layer)
    try:
        with torch.compiler.set_stance("force_eager"):
            outcomes = for_each_outcome(Tracer(code).trace, keywords.originals)
        real = partial(run, factory, code.routes)
        check(outcomes, keywords, layer, real, thin=True)
    except StatementError:
        raise
    except Exception as error:
        raise failure(error) from error
    source = source_of(factory, given, torch)
    return TracedRule(outcomes, keywords.originals, layer, source, RealCode(keywords, real))
