"""What plain words may suggest beyond their formula. A reading is a sum of these marks."""

ALL = 1
"""A rule also says that something fits its condition: if all bakers sing, some do."""
GRANTED = 2
"""The same is taken for granted, so it is a premise even if the rule is the hypothesis."""
OBJECTS = 4
"""In "mentors every poet", it is taken for granted that there is a poet."""
SOME = 8
"""If some bakers sing, some do not."""
OR, XOR = 16, 32
"""∨ is taken for ⊕, and ⊕ for ∨."""
UNLESS = 64
"""A condition is taken to be necessary as well."""
READINGS = 128
