"""Knights and knaves, from the classic puzzles to wide claims that count."""
