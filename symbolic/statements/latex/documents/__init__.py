"""Papers as claims. Read `declarations`, then `paper`."""
