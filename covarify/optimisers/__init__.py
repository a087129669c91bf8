"""Rules read from optax and PyTorch code. Start with `traced_rule`, then `from_optax`.

Both tracers write `arrays` of the terms in `scalars` and `operations`, once for each of the
`branches`. `check` then runs the real code beside what was read.
"""
