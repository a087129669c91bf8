"""What is printed as LaTeX reads back as the term that it was."""

import random

import pytest

import covarify as cv
from covarify.symbolic.kernel.terms import MEASURES
from covarify.symbolic.notation.latex import latex, typeset_names
from covarify.symbolic.statements.statement import read_statement
from tests.oracle import random_matrices, random_scalars, random_structures
from tests.oracle.sampling import EFFORT, random_point
from tests.oracle.terms import holds
from tests.symbolic.prover import test_means, test_sequences, test_textbook_claims
from tests.symbolic.prover.claim_files import claim_of


def read_back(goal, given):
    """Each formula that is printed whole, and what its LaTeX is read as."""
    try:
        reading = read_statement(goal, given)
    except cv.StatementError:  # SymPy's form of it is ambiguous.
        return
    names = typeset_names(*reading.statement.formulas)
    for term in (reading.statement.goal, *reading.statement.hypotheses):
        text = latex(term, 100_000, names)
        if term.operator not in MEASURES and r"\cdots" not in text:
            again = read_statement(f"${text}$", (), reading.originals.values()).statement.goal
            yield term, again, text, latex(again, 100_000, names)


@pytest.mark.parametrize("module", [test_textbook_claims, test_sequences, test_means])
def test_the_claims_of_the_prover_read_back(module):
    found = [x for line in module.LINES for x in read_back(*claim_of(line, module.NAMES)[1:])]
    assert len(found) >= len(module.LINES)
    assert [again for *_, again in found] == [text for *_, text, _ in found]


@pytest.mark.parametrize("source", [random_scalars, random_matrices, random_structures])
def test_a_random_formula_keeps_its_truth(source):
    rng, compared = random.Random(1), 0
    for _ in range(60 * EFFORT):
        for term, again, text, _ in read_back(*source.statement(rng)):
            point = random_point(rng, term, again)
            assert holds(again, point) == holds(term, point), text
            compared += 1
    assert compared > 50
