"""A second opinion on a verdict. Read `check`, `written_out`, `point_plans`, then `interpreter`."""
