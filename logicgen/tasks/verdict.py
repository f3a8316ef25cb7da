"""The task `verdict`: which of the four verdicts does the problem have?"""

from typing import ClassVar

from .base import VERDICTS
from .choice import ChoiceTask


class VerdictTask(ChoiceTask):
    name = classes = "verdict"
    words = VERDICTS
    places = (0, 1, 2, 3)
    synonyms: ClassVar = {
        "entailed": ("entailment", "follows"),
        "contradicted": ("contradiction",),
        "undetermined": ("neutral",),
        "inconsistent": ("the premises are inconsistent",),
    }


TASK = VerdictTask()
