"""How each operator is written: in SymPy, in typed text, and in print."""

from typing import Literal, NamedTuple

from ..kernel.terms import CLASSES, MEANS, MEASURES

RANGES = ("sum", "product", "for_range")  # Each has a body, an index and two limits.


class Spelling(NamedTuple):
    """One operator's row. `printer` writes the form "own", and `matrix_forms` "template"."""

    sympy: tuple[str, ...]  # Its classes, of `sympy` or of `cv`. The first is used for writing.
    text: tuple[str, ...]  # The names by which a text calls it as a function.
    form: Literal["call", "suffix", "infix", "property", "own", "template"]
    plain: str
    latex: str


def _call(sympy: str, text: str) -> Spelling:
    """Printed as a function, under the first of its names."""
    names = tuple(text.split())
    return Spelling(tuple(sympy.split()), names, "call", names[0], rf"\mathrm{{{names[0]}}}")


def _suffix(sympy: str, text: str, plain: str, latex: str) -> Spelling:
    return Spelling(tuple(sympy.split()), tuple(text.split()), "suffix", plain, f"^{{{latex}}}")


def _infix(sympy: str, text: str, plain: str, latex: str = "") -> Spelling:
    sign = latex or rf"\text{{ {plain} }}"
    return Spelling(tuple(sympy.split()), tuple(text.split()), "infix", plain, sign)


def _property(sympy: str, text: str, words: str) -> Spelling:
    names = tuple(sympy.split()), tuple(text.split())
    return Spelling(*names, "property", f" {words}", rf"\text{{ {words}}}")


def _own(sympy: str = "", text: str = "") -> Spelling:
    return Spelling(tuple(sympy.split()), tuple(text.split()), "own", "", "")


def _template(sympy: str = "") -> Spelling:
    return _own(sympy)._replace(form="template")


_AS_IN_SYMPY = "exp sin cos tan cot sec csc sinh cosh tanh coth sech csch erf erfc floor"
SPELLINGS: dict[str, Spelling] = {
    **{name: _call(name, name) for name in _AS_IN_SYMPY.split()},
    **{name: _call(name, f"{name} arc{name[1:]}") for name in ("asin", "acos", "atan")},
    **{name: _call(name, f"{name} arc{name[1:]}") for name in ("asinh", "acosh", "atanh")},
    "log": _call("log", "log ln"),
    "abs": _call("Abs", "abs Abs"),
    "sign": _call("sign", "sign sgn"),
    "ceiling": _call("ceiling", "ceiling ceil"),
    "max": _call("Max", "max Max maximum"),
    "min": _call("Min", "min Min minimum"),
    "sigmoid": _call("", "sigmoid"),
    "softplus": _call("", "softplus"),
    "relu": _call("", "relu ReLU"),
    "trace": _call("Trace", "tr trace Tr Trace"),
    "determinant": _call("Determinant", "det determinant Determinant"),
    "transpose": _suffix("Transpose Adjoint", "transpose Transpose", "ᵀ", r"\top"),
    "inverse": _suffix("cv.inv", "inv inverse", "⁻¹", "-1"),
    "pseudoinverse": _suffix("cv.pinv", "pinv pseudoinverse", "⁺", "+"),
    "equal": _infix("Eq", "Eq equal", "=", "="),
    "unequal": _infix("Ne", "Ne", "≠", r"\neq"),
    "greater": _infix("Gt", "Gt", ">", ">"),
    "greater_equal": _infix("Ge", "Ge", "≥", r"\geq"),
    "less": _infix("Lt", "Lt", "<", "<"),
    "less_equal": _infix("Le", "Le", "≤", r"\leq"),
    "and": _infix("And", "And", "and"),
    "or": _infix("Or", "Or", "or"),
    "implies": _infix("Implies", "Implies", "implies", r"\Rightarrow"),
    "iff": _infix("Equivalent", "", "exactly when", r"\Leftrightarrow"),
    **{
        name: _property(f"cv.{name}", name, f"{verb} {name.replace('_', ' ')}")
        for verb, names in (
            ("has", "full_row_rank full_column_rank"),
            ("is", "invertible symmetric orthogonal positive_definite positive_semidefinite"),
        )
        for name in names.split()
    },
    "integer": _property("", "integer", "is an integer"),
    "defined": _property("", "", "is defined"),
    "smooth": _property("", "", "is smooth"),
    "add": _own("Add MatAdd"),
    "multiply": _own("Mul MatMul"),
    "power": _own("Pow"),
    "not": _own("Not", "Not"),
    "identity": _own("Identity", "Identity eye"),
    "zero": _own("ZeroMatrix", "ZeroMatrix zeros"),
    **dict.fromkeys(("number", "variable", "matrix_variable", "pi", "undefined"), _own()),
    **dict.fromkeys(("apply", "unknown", "matrix", "entry", "if"), _own()),
    **dict.fromkeys(("derivative", "substitute"), _own()),
    **dict.fromkeys(("gradient", "jacobian", "hessian"), _template()),
    **dict.fromkeys(
        ("mapping", "element", "band", "above", "beside", "map", "tabulate"), _template()
    ),
    **dict.fromkeys(("sum", "for_range", "forall", "matrix_root", "whole_power"), _template()),
    **dict.fromkeys(("bound", "bound_matrix", "series", "table", "each", "always"), _template()),
    **dict.fromkeys(("dot", "norm", "one_norm", "nuclear_norm", "spectral_norm"), _template()),
    **dict.fromkeys(("product", "range_product", *MEANS, *MEASURES, *CLASSES), _template()),
    "power_of": _template(),
    "ones": _template("OneMatrix"),
    "delta": _call("KroneckerDelta", "delta KroneckerDelta"),
    "hadamard": _infix("HadamardProduct", "hadamard HadamardProduct", "⊙", r"\odot"),
    "kronecker": _infix("KroneckerProduct", "kron KroneckerProduct", "⊗", r"\otimes"),
    "diagonal_matrix": _call("DiagMatrix", "diag DiagMatrix"),
    "diagonal": _call("DiagonalOf", "diagonal DiagonalOf"),
    "vec": _call("cv.vec", "vec"),
    "expm": _call("cv.expm", "expm"),
    "softmax": _call("cv.softmax", "softmax"),
}
