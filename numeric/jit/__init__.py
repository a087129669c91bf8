"""A model as one fused, vectorised loop, compiled by llvmlite.

Read `loop`, then `drivers`, `tiles` and `products`, which write their code through `code`.
"""
