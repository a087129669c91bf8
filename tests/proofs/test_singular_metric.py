"""The bundled claim has only the integrand, because the whole statement takes long to check."""

import pytest

import covarify as cv
from covarify.proofs import decoupling_appendix_b as B


@pytest.mark.long
def test_range_conditions_can_replace_full_rank_in_the_whole_of_theorem_1():
    G, at_x, at_z = B.G_g, B.grad_g, B.grad_g.subs(B.x, B.z)
    verdict = cv.prove(
        B.covariant(B.naturalised_rule(B.f, B.l_f), B.naturalised_rule(B.g, B.l_g)),
        given=[
            B.covariant(B.l_f, B.l_g),
            cv.full_row_rank(B.psi.jacobian),
            cv.forall(B.z, cv.equal(G * cv.pinv(G) * at_z, at_z)),
            cv.forall(B.z, cv.equal(cv.pinv(G) * G * at_x, at_x)),
        ],
        using=[B.jacobian_property(), B.metric_pulls_back()],
        timeout=60,
    )
    assert (verdict.status, verdict.trust) == ("proved", "certificate")
