"""The task `entailment`: do the premises entail the hypothesis, yes or no?"""

from typing import ClassVar

from .choice import ChoiceTask


class EntailmentTask(ChoiceTask):
    name = "entailment"
    words = ("yes", "no")
    places = (0, 1, 1, 0)
    strict_synonyms: ClassVar = {"yes": ("true", "entailed"), "no": ("false", "not entailed")}
    synonyms: ClassVar = {
        "yes": ("entailment", "follows", "1", "1.0", "label 1"),
        "no": ("not entailment", "non entailment", "does not follow", "0", "0.0", "label 0"),
    }

    @property
    def choices(self) -> tuple[str, ...]:
        """In the order of the labels, where 0 is no."""
        return self.words[::-1]


TASK = EntailmentTask()
