"""Learning rules and their covariance. Read `rule`, `symbolic_steps`, then `covariance`."""
