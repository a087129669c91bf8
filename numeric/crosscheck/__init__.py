"""A second opinion on a verdict. Read `check`, `point_plans`, then `interpreter`."""
