"""What the user gets back, with no search. Read `verdict`, `summary`, then `replay`."""
