"""Linear programs, semidefinite programs and Z3. They only suggest."""
