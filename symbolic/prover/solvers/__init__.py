"""Linear programs, semidefinite programs and Z3. They only suggest, with one exception.

Z3's "unsat" is believed where the trust is "solver". So `smt.solve_real` and `as_typed` must never
tell it more than the formulas say.
"""
