"""What the user wrote, as terms. It is trusted. Read `statement`, then `from_sympy`."""
