"""The page that compares optax with PyTorch: `comparison.template`, filled in with verdicts.

`make comparison` runs this script, with the page's path as its argument.
"""

import sys
from pathlib import Path
from string import Template
from typing import NamedTuple

import optax
import sympy
import torch

import covarify as cv
from covarify.symbolic.learning.rules.real_runs import as_text

_CONSTANTS = {name: sympy.Symbol(name, positive=True) for name in ("a", "b1", "b2", "eps", "wd")}
_NAMES = {**_CONSTANTS, "rate": cv.function("rate")}


class Pair(NamedTuple):
    """Two calls, as the page shows them. `cause` says why they differ, if they do."""

    title: str
    optax: str
    torch: str
    cause: str = ""
    layer: bool = False


_OPTAX, _TORCH = "b1=b1, b2=b2, eps=eps", "betas=(b1, b2), eps=eps"
PAIRS = [
    Pair("SGD", "sgd(learning_rate=rate, momentum=b1)", "SGD(lr=rate, momentum=b1)"),
    Pair(
        "Nesterov",
        "sgd(learning_rate=rate, momentum=b1, nesterov=True)",
        "SGD(lr=rate, momentum=b1, nesterov=True)",
    ),
    Pair("Adam", f"adam(learning_rate=rate, {_OPTAX})", f"Adam(lr=rate, {_TORCH})"),
    Pair(
        "AdamW",
        f"adamw(learning_rate=rate, {_OPTAX}, weight_decay=wd)",
        f"AdamW(lr=rate, {_TORCH}, weight_decay=wd)",
    ),
    Pair("Adamax", f"adamax(learning_rate=rate, {_OPTAX})", f"Adamax(lr=rate, {_TORCH})"),
    Pair(
        "Adadelta",
        "adadelta(learning_rate=rate, rho=b1, eps=eps, weight_decay=wd)",
        "Adadelta(lr=rate, rho=b1, eps=eps, weight_decay=wd)",
    ),
    Pair(
        "Adagrad",
        "adagrad(learning_rate=rate, initial_accumulator_value=b1, eps=0.0)",
        "Adagrad(lr=rate, initial_accumulator_value=b1, eps=0.0)",
    ),
    Pair(
        "RMSprop",
        "rmsprop(learning_rate=a, decay=b2, eps=eps, momentum=b1, eps_in_sqrt=False)",
        "RMSprop(lr=a, alpha=b2, eps=eps, momentum=b1)",
    ),
    Pair(
        "Centred RMSprop",
        "rmsprop(learning_rate=rate, decay=b2, eps=eps, centered=True, eps_in_sqrt=False)",
        "RMSprop(lr=rate, alpha=b2, eps=eps, centered=True)",
    ),
    Pair(
        "AdamW, with the default decay",
        "adamw(learning_rate=a)",
        "AdamW(lr=a)",
        "The default `weight_decay` is 0.0001 in optax, and 0.01 in PyTorch.",
    ),
    Pair(
        "AMSGrad",
        f"amsgrad(learning_rate=a, {_OPTAX})",
        f"Adam(lr=a, {_TORCH}, amsgrad=True)",
        "optax corrects the second moment's bias and then takes the maximum. PyTorch takes the "
        "maximum first.",
    ),
    Pair(
        "Adagrad",
        "adagrad(learning_rate=a, initial_accumulator_value=b1, eps=eps)",
        "Adagrad(lr=a, initial_accumulator_value=b1, eps=eps)",
        "optax adds `eps` under the root, and PyTorch after it.",
    ),
    Pair(
        "NAdam",
        f"nadam(learning_rate=a, {_OPTAX})",
        f"NAdam(lr=a, {_TORCH}, momentum_decay=0.0)",
        "PyTorch weights the look-ahead by a schedule of its own. With no decay that stays at "
        "`b1/2`, where optax has `b1`.",
    ),
    Pair(
        "RAdam",
        f"radam(learning_rate=a, {_OPTAX})",
        f"RAdam(lr=a, {_TORCH})",
        "optax adds `eps` after it corrects the second moment's bias, and PyTorch before. The "
        "first steps do not use that moment.",
    ),
    Pair(
        "RMSprop, with the default options",
        "rmsprop(learning_rate=a, decay=b2, eps=eps)",
        "RMSprop(lr=a, alpha=b2, eps=eps)",
        "optax adds `eps` under the root, and PyTorch after it.",
    ),
    Pair(
        "RMSprop, with momentum and a schedule",
        "rmsprop(learning_rate=rate, decay=b2, eps=eps, momentum=b1, eps_in_sqrt=False)",
        "RMSprop(lr=rate, alpha=b2, eps=eps, momentum=b1)",
        "optax applies the rate before the momentum, and PyTorch after it.",
    ),
    Pair(
        "Rprop",
        "rprop(learning_rate=a)",
        "Rprop(lr=a)",
        "optax returns the update that it worked out one step earlier, so its first step is 0.",
    ),
    Pair(
        "Adafactor",
        "adafactor(learning_rate=a, min_dim_size_to_factor=1)",
        "Adafactor(lr=a)",
        "PyTorch caps the rate at 1/√t at step t, and optax does not. Their small constants "
        "differ too.",
        layer=True,
    ),
    Pair(
        "Muon",
        "contrib.muon(learning_rate=a, beta=b1, eps=eps, weight_decay=wd)",
        "Muon(lr=a, momentum=b1, eps=eps, weight_decay=wd)",
        "optax corrects the momentum's bias and adds `eps` to the norm. PyTorch has no correction, "
        "and takes the larger of `eps` and the norm.",
        layer=True,
    ),
]


def versions() -> str:
    return f"optax {optax.__version__} and PyTorch {torch.__version__.partition('+')[0]}"


def _rule(read, library, call: str, layer: bool):
    name, _, keywords = call.partition("(")
    return read(
        eval(name, dict(vars(library))), layer=layer, **eval(f"dict({keywords}", dict(_NAMES))
    )


def compare(pair: Pair):
    rules = [
        _rule(cv.Rule.from_optax, optax, pair.optax, pair.layer),
        _rule(cv.Rule.from_torch, torch.optim, pair.torch, pair.layer),
    ]
    given = [_CONSTANTS[name] < 1 for name in ("b1", "b2") if f"={name}" in pair.optax]
    return cv.same_rule(*rules, steps="all", given=given, layer=pair.layer, timeout=60)


def _difference(pair: Pair, runs) -> str:
    lines = [f"### {pair.title}", "", pair.cause, ""]
    for prefix, call, run in zip(("optax", "torch.optim"), pair[1:3], runs, strict=True):
        shown = (f"{name}={value}" for name, value in run.keywords.items() if f"{name}=" in call)
        ordered = sorted(shown, key=lambda text: call.index(text.partition("=")[0] + "="))
        lines.append(f"- `{prefix}.{call.partition('(')[0]}({', '.join(ordered)})`")
    lines += ["", "| step | parameters | gradient | optax | PyTorch |", "|---|---|---|---|---|"]
    columns = runs[0].parameters, runs[0].gradients, runs[0].steps, runs[1].steps
    for count, row in enumerate(zip(*columns, strict=True), 1):
        lines.append(f"| {count} | {' | '.join(map(as_text, row))} |")
    return "\n".join(lines)


def page() -> str:
    same, different = [], []
    for pair in PAIRS:
        verdict = compare(pair)
        if verdict.status != ("refuted" if pair.cause else "proved"):
            raise ValueError(f"{pair.title} is now {verdict.status}. Change its entry in PAIRS")
        if pair.cause:
            different.append(_difference(pair, verdict.example.runs))
        else:
            same.append(f"| {pair.title} | `{pair.optax}` | `{pair.torch}` |")
    template = Template(Path(__file__).with_name("comparison.template").read_text(encoding="utf-8"))
    return template.substitute(
        versions=versions(), same="\n".join(same), different="\n\n".join(different)
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(page(), encoding="utf-8")
