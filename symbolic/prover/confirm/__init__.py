"""The proof that a witness does what is asked of it. Read `closed` first."""
