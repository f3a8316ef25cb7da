"""A task from a plugin. It hides the hypothesis, and suits only rows with a premise to spare."""

from pathlib import Path

from logicgen.tasks import Mark, Question, Task, final_answer


class SparePremise(Task):
    name = "spare"
    template = Path(__file__).with_name("prompt.jinja")

    def pose(self, problem, rng):
        spare = [n for n in range(len(problem.premises)) if n not in (problem.core or ())]
        if not problem.core or not spare:
            return None
        places = [*problem.core, extra := rng.choice(spare)]
        rng.shuffle(places)
        shown = {"sentences": [problem.premise_sentences[place] for place in places]}
        return Question(shown, str(places.index(extra) + 1), {"count": len(places)})

    def grade(self, reply, record, rules):
        said = final_answer(reply.text, rules.strict)
        if said not in map(str, range(1, record["count"] + 1)):
            return None
        return Mark(said, float(said == record["answer"]))

    def reply(self, problem, question, reasoning):
        return f"Answer: {question.answer}"


TASK = SparePremise()
