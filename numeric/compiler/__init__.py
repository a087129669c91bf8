"""Terms as NumPy code. Read `lambdify`, `calls`, `source`, then `ranges`."""
