"""The task `three-way`: do the premises make the hypothesis True, False or Unknown?"""

from typing import ClassVar

from .choice import ChoiceTask


class ThreeWayTask(ChoiceTask):
    name = "three-way"
    classes = "verdict"
    words = ("True", "False", "Unknown")
    verdicts = ("entailed", "contradicted", "undetermined")
    places = (0, 1, 2)
    # "Not true", "no" and "does not follow" leave two answers open, so they are none.
    synonyms: ClassVar = {
        "True": ("entailed", "follows"),
        "False": ("contradicted",),
        "Unknown": ("undetermined", "uncertain", "neutral", "cannot be determined"),
    }


TASK = ThreeWayTask()
