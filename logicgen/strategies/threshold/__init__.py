"""`threshold`: pairs of random clauses on either side of the edge of entailment."""
