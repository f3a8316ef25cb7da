"""Tasks: the questions that can be asked of a problem, and how replies to them are graded."""
