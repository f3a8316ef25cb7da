"""`scenarios`: cases that are put to a user's own rules."""
