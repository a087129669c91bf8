"""What is known of exp, log, roots, angles and integers. Start with `facts`."""
