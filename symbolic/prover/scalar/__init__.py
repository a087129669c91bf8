"""Equations and signs of polynomials in atoms. Read `facts`, then `factor_signs`."""
