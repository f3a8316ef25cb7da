"""Puzzles: their constraints, and the one search that solves them and counts `decisions`."""
