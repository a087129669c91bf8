"""Each reading here has also passed the check against the real code, or it would have raised."""

import importlib
import math
import sys

import pytest
import sympy

import covarify as cv

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("torch")]

a, b, c, eps = sympy.symbols("a b c eps", positive=True)


@pytest.fixture
def own(torch):
    return importlib.import_module("tests.optimisers.own_torch_optimisers")


def lines(rule):
    return [line.strip() for line in str(rule).splitlines()[2:]]


def test_adam_with_a_schedule(torch):
    rule = cv.Rule.from_torch(torch.optim.AdamW, lr=cv.function("lr"), betas=(b, 0.999), eps=eps)
    assert lines(rule) == [
        "exp_avg starts at 0",
        "exp_avg_sq starts at 0",
        "exp_avg_next = b·exp_avg + (1 - b)·g",
        "exp_avg_sq_next = 999·exp_avg_sq/1000 + [ξ² for ξ in g]/1000",
        "step = -lr(t)·θ/100 - lr(t)·(exp_avg_next ⊙ [1/(√ξ/√(1 - (999/1000)^(t + 1)) + eps) "
        "for ξ in exp_avg_sq_next])/(1 - b^(t + 1))",
    ]


def test_a_schedule_inside_a_tuple(torch):
    rule = cv.Rule.from_torch(torch.optim.Adamax, betas=(cv.function("decay"), 0.5))
    assert "exp_avg_next = decay(t)·exp_avg + (1 - decay(t))·g" in lines(rule)


@pytest.mark.parametrize(
    ("name", "keywords", "shown"),
    [
        ("SGD", {"momentum": b, "nesterov": True}, "step = -a·(g + b·momentum_buffer_next)"),
        ("SGD", {"momentum": b, "dampening": c}, "δ(t, 0)·g"),
        ("SGD", {"momentum": sympy.Symbol("mu"), "maximize": True}, "mu ≠ 0"),
        ("ASGD", {"lambd": b}, "eta starts at a"),
        ("Adadelta", {"rho": b}, "acc_delta starts at 0"),
        ("Adafactor", {"layer": True}, "min(a, 1/√(t + 1))"),
        ("Adagrad", {"initial_accumulator_value": b}, "sum starts at b·𝟙[n]"),
        ("Adam", {"amsgrad": True, "foreach": True}, "max(max_exp_avg_sq[i]"),
        ("Muon", {"layer": True}, "if m > n:"),
        ("NAdam", {"betas": (b, c)}, "mu_product_next = mu_product·b·"),
        ("RAdam", {"betas": (b, c)}, "> 5"),
        ("RMSprop", {"centered": True, "momentum": b}, "grad_avg starts at 0"),
        ("Rprop", {}, "step_size starts at a·𝟙[n]"),
    ],
)
def test_the_optimisers_of_pytorch(torch, name, keywords, shown):
    assert shown in str(cv.Rule.from_torch(getattr(torch.optim, name), lr=a, **keywords))


def test_an_old_style_adam_has_the_step_of_the_new(torch, own):
    old, new = (
        lines(cv.Rule.from_torch(each, lr=a, betas=(b, c), eps=eps))[-1]
        for each in (own.OldAdam, torch.optim.Adam)
    )
    assert old == new.replace("exp_avg_sq", "v").replace("exp_avg", "m")


def test_an_optimiser_inside_another(own):
    found = lines(cv.Rule.from_torch(own.Lookahead, lr=a))
    assert "slow starts at θ" in found
    assert "count_next = (0 if count + 1 ≥ 3 else count + 1)" in found


SHOWN = {
    "PyTorch's helpers": "step = -a·[min(max(ξ, -b), b) for ξ in G]/2",
    "compiled": "‖diag(",
    "a late change": "step = (-a/10 if t + 1 > 5000 else -a)·G",
    "a period": "t + 1 - 50·floor((t + 1)/50) ≠ 0",
    "a staircase": "step = -a·b^floor((t + 1)/10)·G",
    "a warm-up": "step = -a·min(1, (t + 1)/100)·G/√(t + 1)",
    "a cosine": "step = -a·√b·cos(π·(t + 1)/7)·G",
    "a branch on a constant": "(0 if b > 1/2 else -a)·sign.(G)",
    "a clipped norm": "step = -a·G/max(1, ‖G‖_F/b)",
    "centred": "𝟙[m]·(Gᵀ·𝟙[m])ᵀ",
    "a check for NaN": "step = -a·G",
    "a preconditioner": "step = -a·(G·Gᵀ + b·I)⁻¹·G",
    "a flag": "step = (-2·a if late ≠ 0 else -a)·G",
    "state on the parameter": "total_next = total + G",
    "a window": "(recent2 + recent3 + G)",
    "a tensor that counts": "step = -a·b^(t + 1)·G/(t + 1)",
    "flattened": "rate + b·⟨G, last⟩",
    "masks and views": "b·G[i, j] if (W ⊙ G)[i, j] > 0 else G[i, j]",
    "a first step that differs": "v_next = δ(t, 0)·[ξ² for ξ in G]",
    "cautious": "/(m·n), 1/1000)",
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_ways_that_people_write(own, name):
    rule = cv.Rule.from_torch(own.descent(own.READABLE[name]), lr=a, c=b, layer=True)
    assert SHOWN[name] in str(rule)


def test_what_cannot_be_read_is_refused(own):
    for direction, message in own.UNREADABLE.values():
        with pytest.raises(cv.StatementError, match=message):
            cv.Rule.from_torch(own.descent(direction), lr=a, c=b)


def test_a_global_of_a_class_without_a_module(torch):
    names = {"torch": torch, "calls": []}
    body = "calls.append(1); self.param_groups[0]['params'][0].data.mul_(len(calls) < 10**6)"
    exec(f"class Counting(torch.optim.SGD):\n    def step(self): {body}", names)
    with pytest.raises(cv.StatementError, match="changes calls"):
        cv.Rule.from_torch(names["Counting"])


def test_a_refusal_names_the_line(own):
    with pytest.raises(cv.StatementError, match=r"own_torch_optimisers.py, line \d+: factor = 2"):
        cv.Rule.from_torch(own.descent(own.UNREADABLE["an earlier gradient"][0]))


def test_the_check_finds_what_tracing_cannot_see(own):
    optimiser = own.descent(lambda self, state, p, t: p.grad * (1 + (type(self.c) is float)))
    with pytest.raises(cv.StatementError, match="misread"):
        cv.Rule.from_torch(optimiser, c=b)


def test_tracing_leaves_nothing_behind(torch, own):
    def now():
        modules = [dict(vars(each)) for each in (math, own, sys.modules["torch.optim.adam"])]
        return modules, torch.sqrt, torch.get_default_dtype(), sys.getprofile()

    before = now()
    cv.Rule.from_torch(torch.optim.Adam)
    with pytest.raises(cv.StatementError):
        cv.Rule.from_torch(own.descent(own.UNREADABLE["a gradient"][0]))
    assert now() == before


def test_bad_input(torch):
    read, optim = cv.Rule.from_torch, torch.optim
    with pytest.raises(TypeError, match="not an instance"):
        read(optim.SGD([torch.zeros(1)]))
    with pytest.raises(TypeError, match="Did you mean momentum"):
        read(optim.SGD, momentun=b)
    with pytest.raises(cv.StatementError, match="Invalid learning rate"):
        read(optim.SGD, lr=-1.0)
    with pytest.raises(cv.StatementError, match="closure"):
        read(optim.LBFGS)
    with pytest.raises(cv.StatementError, match="Leave out fused=True"):
        read(optim.Adam, fused=True)
    with pytest.raises(cv.StatementError, match="schedule rate cannot reach"):
        read(lambda params, rate: optim.SGD(params, lr=2 * rate), rate=cv.function("rate"))


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda torch, g: torch.where((1 / g).abs() < math.inf, g, 1.0), "is finite"),
        (lambda torch, g: g * ((1 / g.norm()).item() < math.inf), "is finite"),
        (lambda torch, g: g / g.norm() if g.squeeze().dim() > 1 else g.sign(), "misread"),
        (lambda torch, g: g * torch.ones((), dtype=torch.uint8), "overflows"),
    ],
)
def test_what_shows_only_at_special_values_is_refused(torch, step, reason):
    class Special(torch.optim.Optimizer):
        def __init__(self, params):
            super().__init__(params, {})

        def step(self):
            (p,) = self.param_groups[0]["params"]
            p.data.sub_(step(torch, p.grad))

    with pytest.raises(cv.StatementError, match=reason):
        cv.Rule.from_torch(Special, layer=True)
