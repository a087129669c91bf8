"""Terms as NumPy code. Read `lambdify`, `calls`, then `source`."""
