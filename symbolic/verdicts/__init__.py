"""What the user gets back, with no search. Read `verdict`, `summary`, `whole`, then `replay`."""
