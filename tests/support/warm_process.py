"""What a fork server imports, so that its children start with the compiled code loaded."""

import gc

import logicgen
from logicgen.cli import build, main  # noqa: F401
from logicgen.interpreter import interpreting

gc.set_threshold(100_000)
with interpreting(0):
    logicgen.preview("sat")
    logicgen.preview("rules", depth=2)
    logicgen.preview("knights", people=5)
