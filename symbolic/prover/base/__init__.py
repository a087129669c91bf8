"""What all of the search uses. Read `steps`, `quantifiers`, `effort`, then `polynomials`."""
