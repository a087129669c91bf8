"""What all of the search uses. Read `steps`, `effort`, then `polynomials`."""
