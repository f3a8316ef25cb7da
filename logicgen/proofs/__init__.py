"""The proof task: numbered steps that a solver checks one by one, or a countermodel."""
