"""`grid`: logic grids with one solution, and no clue to spare."""
