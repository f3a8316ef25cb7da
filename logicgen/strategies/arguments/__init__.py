"""Short arguments in everyday words, in trios that differ by a small edit."""
