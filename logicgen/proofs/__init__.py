"""Proofs in numbered steps: reading a model's, checking them with a solver, and writing our own."""
