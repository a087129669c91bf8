"""Optimisers as people write them. Each says what it has that a tracer could get wrong."""

import itertools
import math
import random
import time
from collections import deque
from math import sqrt

import numpy as np
import torch
from torch.optim import Optimizer


class OldAdam(Optimizer):
    """`p.data`, a Python counter, `math.sqrt`, and checks of ranges."""

    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8):
        if not 0.0 <= betas[0] < 1.0:
            raise ValueError(f"Invalid beta: {betas[0]:.3f}")
        assert lr > 0 and 0 <= betas[1] < 1
        super().__init__(params, {"lr": float(lr), "betas": betas, "eps": eps})

    def step(self, closure=None):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is None:
                    continue
                grad, state = p.grad.data.float(), self.state[p]
                if len(state) == 0:
                    state["step"] = 0
                    state["m"] = torch.zeros_like(p.data)
                    state["v"] = grad.new_zeros(grad.size())
                beta1, beta2 = group["betas"]
                state["step"] += 1
                state["m"].mul_(beta1).add_(1 - beta1, grad)
                state["v"] = beta2 * state["v"] + (1 - beta2) * grad**2
                root = state["v"].sqrt() / math.sqrt(1 - beta2 ** state["step"])
                rate = group["lr"] / (1 - beta1 ** state["step"])
                p.data.float().addcdiv_(state["m"], root + group["eps"], value=-rate)


class Lookahead(Optimizer):
    """Another optimiser inside, a count that wraps round, and a copy of the first parameters."""

    def __init__(self, params, lr=0.1, k=3, alpha=0.5):
        self.inner = torch.optim.SGD(params, lr=lr, momentum=0.5)
        self.param_groups, self.k, self.alpha, self.count = self.inner.param_groups, k, alpha, 0
        self.slow = [p.detach().clone() for p in self.param_groups[0]["params"]]

    def step(self):
        self.inner.step()
        self.count += 1
        if self.count >= self.k:
            self.count = 0
            for slow, p in zip(self.slow, self.param_groups[0]["params"], strict=True):
                slow += self.alpha * (p.data - slow)
                p.data.copy_(slow)


def descent(direction):
    """The optimiser that steps by -lr·direction(self, state, p, t), with t counted from 1."""

    class Descent(Optimizer):
        def __init__(self, params, lr=0.1, c=0.5):
            super().__init__(params, {"lr": lr})
            self.c, self.t, self.late, self.recent = c, 0, False, deque(maxlen=3)

        @torch.no_grad()
        def step(self):
            self.t += 1
            for group in self.param_groups:
                for p in group["params"]:
                    p -= group["lr"] * direction(self, self.state[p], p, self.t)

    return Descent


def _flag(self, state, p, t):
    factor = 2 if self.late is True else 1
    if t == 30:
        self.late = True
    return factor * p.grad


def _on_parameter(self, state, p, t):
    p.total = getattr(p, "total", 0) + p.grad
    return p.total


def _window(self, state, p, t):
    self.recent.append(p.grad.clone())
    return sum(self.recent) / len(self.recent)


def _tensor_count(self, state, p, t):
    count = state.setdefault("count", torch.zeros(1, dtype=torch.long))
    count += 1
    return p.grad * self.c ** int(count.item()) / count


def _hypergradient(self, state, p, t):
    if "last" in state:
        state["rate"] = state["rate"] + self.c * torch.dot(p.grad.view(-1), state["last"].view(-1))
    else:
        state["rate"] = 1.0
    state["last"] = p.grad.clone()
    return state["rate"] * p.grad


def _masked(self, state, p, t):
    step = p.grad.clone()
    step[p * step > 0] *= self.c
    step.t().add_(1)
    return step


def _first_differs(self, state, p, t):
    state["v"] = p.grad**2 if t == 1 else state["v"].lerp(p.grad**2, self.c)
    return p.grad / (state["v"].sqrt() + 1)


def _cautious(self, state, p, t):
    m = state.setdefault("m", torch.zeros_like(p)).mul_(0.9).add_(p.grad, alpha=1 - 0.9)
    mask = (m * p.grad > 0).to(p.dtype)
    return m * mask / mask.mean().clamp_(min=1e-3)


def _clipped(self, state, p, t):
    torch.nn.utils.clip_grad_value_([p], self.c)
    return torch.mul(p.grad, HALF, out=torch.empty_like(p))


HALF = torch.tensor(0.5)
_compiled = torch.compile(lambda x: x / x.abs().sum(dim=1).amax(), backend="eager")

READABLE = {
    "PyTorch's helpers": _clipped,
    "compiled": lambda self, state, p, t: _compiled(p.grad),
    "a late change": lambda self, state, p, t: p.grad * (0.1 if t > 5000 else 1),
    "a period": lambda self, state, p, t: p.grad if t % 50 else 2 * p.grad,
    "a staircase": lambda self, state, p, t: p.grad * self.c ** (t // 10),
    "a warm-up": lambda self, state, p, t: p.grad * min(1.0, t / 100) / sqrt(t),
    "a cosine": lambda self, state, p, t: p.grad * math.cos(math.pi * t / 7) * np.sqrt(self.c),
    "a branch on a constant": lambda self, state, p, t: p.grad if self.c > 0.5 else p.grad.sign(),
    "a clipped norm": lambda self, state, p, t: p.grad / max(1, p.grad.norm().item() / self.c),
    "centred": lambda self, state, p, t: p.grad - p.grad.mean(dim=0, keepdim=True) / len(p),
    "a check for NaN": lambda self, state, p, t: 0 if torch.isnan(p.grad).any() else p.grad,
    "a preconditioner": lambda self, state, p, t: torch.linalg.solve(
        p.grad @ p.grad.T + self.c * torch.eye(p.shape[0]), p.grad
    ),
    "a flag": _flag,
    "state on the parameter": _on_parameter,
    "a window": _window,
    "a tensor that counts": _tensor_count,
    "flattened": _hypergradient,
    "masks and views": _masked,
    "a first step that differs": _first_differs,
    "cautious": _cautious,
}

CALLS = 0
TICKS = itertools.count()


class Settings:
    seen = 0


def _global(self, state, p, t):
    global CALLS
    CALLS += 1
    return p.grad if CALLS < 10**6 else -p.grad


def _late_class_attribute(self, state, p, t):
    if t > 10**6:
        Settings.seen += 1
    return p.grad * (1 + Settings.seen)


def _closure():
    calls = 0

    def direction(self, state, p, t):
        nonlocal calls
        calls += 1
        return p.grad * (calls < 10**6)

    return direction


def _history(self, state, p, t):
    state.setdefault("all", []).append(p.grad.clone())
    return p.grad * (len(state["all"]) < 10**6)


def _array(self, state, p, t):
    state.setdefault("count", np.zeros(1))[0] += 1
    return p.grad * bool(state["count"][0] < 10**6)


def _stale_norm(self, state, p, t):
    factor = 2 if t > 1 and state["norm"] > 10**6 else 1
    state["norm"] = p.grad.norm().item()
    return factor * p.grad


def _swallowed(self, state, p, t):
    try:
        return p.grad * (2 if p.grad.sum() > 10**6 else 1)
    except:  # noqa: E722
        return p.grad


def _late_error(self, state, p, t):
    if t > 10**6:
        raise ValueError("too many steps")
    return p.grad


# Each is plain descent on any short run, so that only the tracer can tell.
UNREADABLE = {
    "a global": (_global, "changes CALLS"),
    "a class attribute": (_late_class_attribute, "changes Settings.seen"),
    "a closure": (_closure(), "outside the optimiser"),
    "an iterator": (lambda self, state, p, t: p.grad * (next(TICKS) < 10**6), "TICKS is an iter"),
    "a history": (_history, "all keeps changing"),
    "an array": (_array, "count keeps changing"),
    "a gradient": (lambda self, state, p, t: p if p.grad.norm() > 1e9 else p.grad, "from the grad"),
    "an earlier gradient": (_stale_norm, "from the gradients"),
    "a swallowed refusal": (_swallowed, "from the gradients"),
    "a late error": (_late_error, "too many steps"),
    "a key": (lambda self, state, p, t: state.setdefault(f"k{t // 10**6}", 1) * p.grad, "the key"),
    "a table": (lambda self, state, p, t: p.grad * [1, 2][t // 10**6], "as an index"),
    "a lost formula": (lambda self, state, p, t: p.grad * math.gamma(1 + t // 10**6), "lose its"),
    "Python's dice": (lambda self, state, p, t: p.grad * (random.random() > 1e-9), "random"),
    "NumPy's dice": (lambda self, state, p, t: p.grad * (np.random.rand() > 1e-9), "random"),
    "PyTorch's dice": (lambda self, state, p, t: p.grad * (torch.rand(()) > 1e-9), "random"),
    "the clock": (lambda self, state, p, t: p.grad * (time.time() > 0), "the clock"),
    "an unknown operation": (lambda self, state, p, t: p.grad.cumsum(1), "cumsum has no reading"),
}
