"""`view`: one page on which people read rows, proofs and models' replies."""
