"""What each rule is called in a proof for people."""

from ...kernel.axioms import AXIOMS
from ..base.steps import SOLVER, Step

# A reader does these without noticing: weakening, dividing, putting equals for equals.
BOOKKEEPING = frozenset(
    (
        *("strictly_positive", "strictly_positive_converse", "product_nonzero", "reciprocal"),
        *("product_nonzero_converse", "cancel", "divide_positive", "divide_nonnegative"),
        *("congruence", "excluded_middle", "rational_power", "written_out", "entrywise"),
        *("entrywise_converse", "pseudoinverse_transpose", "identity_semidefinite"),
    )
)
PRODUCT_SIGNS = ("product_positive", "product_nonnegative")
BELIEVED = "Z3 finds no solution: believed, not checked"

# The other axioms are cited by their own statements.
_NAMES = {
    SOLVER: BELIEVED,
    **dict.fromkeys(("combine", "restate", "assume", "cases", *PRODUCT_SIGNS), ""),
    **dict.fromkeys(("definition", "definition_converse"), "by definition"),
    **dict.fromkeys(("if_true", "if_false"), "by definition"),
    "monotone": "mean value theorem",
    "generalise": "it was arbitrary",
    "by_indices": "entry by entry",
    "instance": "an instance",
    "lemma": "a lemma",
    "substitution": "equals for equals",
    "sum_of_relation": "summing both sides",
    "induction": "by induction",
    "convex_tangent": "a convex function lies above its tangent",
    "interpolation": "interpolation, for a smooth convex function",
    "band_products": "multiplying blocks",
    "enclose": "interval arithmetic",
    "penrose": "Penrose equation",
    "penrose_unique": "the four Penrose equations have one solution",
    "square": "a square",
    "antisymmetry": "both ≥ and ≤",
    "root": "definition of the root",
    "root_unique": "the non-negative root is unique",
    "exp_sum": "exp of a sum",
    "log_product": "log of a product",
    "power_sum": "laws of powers",
    "function_range": "the function's range",
    "increasing": "an increasing function",
    "odd_function": "an odd function",
    "declared_sign": "the function's declared sign",
    "angle_sum": "addition formula",
    "special_angles": "a known angle",
    "sum_of_squares": "a sum of squares RᵀPR, each P semidefinite",
    "cauchy_schwarz": "Cauchy–Schwarz",
}


def reason_for(step: Step) -> str:
    """The fact that the step uses, or nothing if it is plain algebra."""
    if step.rule == "definition_converse" and step.formula.operator == "invertible":
        return "it has a left inverse"
    if step.rule in _NAMES or step.rule not in AXIOMS:
        return _NAMES.get(step.rule, step.rule)
    text = AXIOMS[step.rule].statement.rstrip(".")
    is_word = text.split()[0] in ("An", "At", "Between", "For", "If", "Only", "Sums", "The", "Two")
    is_article = text.startswith("A ") and text.split()[1] not in ("is", "has", "=")
    return text[0].lower() + text[1:] if is_word or is_article else text
