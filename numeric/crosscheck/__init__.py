"""A second opinion on a verdict.

Read `check`, then `stand_ins`, which rids a statement of sizes, means, classes and "for all" by
`textbook`, `written_out`, `demands`, `families`, `definitions`, `flows`, `pointwise` and
`for_all`. `point_batches` finds points by `point_plans`, and `interpreter` evaluates there.
A refutation goes to `counterexamples`.
"""
