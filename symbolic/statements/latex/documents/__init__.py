"""Papers as claims. Read `declarations`, `paper`, and then `links`."""
