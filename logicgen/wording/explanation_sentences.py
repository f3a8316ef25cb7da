"""The connecting sentences of explanations, which a pack may replace with its own."""

import re
from collections.abc import Collection, Mapping

from ..errors import unknown

PLACEHOLDER = re.compile(r"\{(\w+)((?:\.\w+)*)\}")
# These hold literals, so they can take a phrasing; the others hold numbers or whole sentences.
LITERAL_PLACEHOLDERS = ("known", "conclusion", "literal", "negation", "options", "situation")

ENGLISH = {
    "and": " and ",
    "or": " or ",
    "comma": ", ",
    # Steps.
    "fact": "Premise {number} says that {conclusion}.",
    "reworded": 'Premise {number} says: "{premise}" That amounts to saying that {conclusion}.',
    "step": 'Premise {number} says: "{premise}" Since {known}, it follows that {conclusion}.',
    "contradiction": " But we already have that {negation}. That is a contradiction.",
    # Forward from the premises.
    "verbatim": 'Premise {number} is the hypothesis, word for word: "{premise}"',
    "reached": "That is just what the hypothesis says.",
    "alternative": "That is enough: the hypothesis needs only one alternative to be true.",
    "condition_fails": "So the condition of the hypothesis is not met, and it cannot be false.",
    "claim_holds": "So the conclusion of the hypothesis holds, with or without its condition.",
    "enough": "That is enough, because the hypothesis amounts to saying that {options}.",
    "tautology": (
        "The hypothesis is true if {literal}, and it is also true if {negation}. "
        "One of the two must be the case, so it is true whatever the premises say."
    ),
    "inconsistent": (
        "The premises cannot all be true, so there is no situation in which they hold and the "
        "hypothesis fails. Inconsistent premises entail everything."
    ),
    # From a supposition.
    "suppose_condition": "Suppose that {known}, which is the condition of the hypothesis.",
    "condition_suffices": "That is all that the hypothesis requires when its condition is met.",
    "condition_impossible": "The condition can never be met, so the hypothesis cannot fail.",
    "suppose_false": "Suppose that the hypothesis is false. Then {known}.",
    "refuted": "The supposition is impossible, so the hypothesis cannot be false.",
    "split": "Either {literal} or {negation}. Take each case in turn.",
    "case": "Case {number}: suppose that {literal}.",
    "cases_closed": "Both cases end in a contradiction.",
    "case_closed": "Both cases end in a contradiction, so case {number} is impossible.",
    # Long proofs, in stages.
    "supposed": "We supposed that {conclusion}.",
    "stage": "Stage {number}. Assume for the moment that {known}.",
    "stage_result": "So stage {number} shows that {conclusion}.",
    "last_stage": "Now put these results together.",
    "result_fact": "Stage {number} showed that {conclusion}.",
    "result_step": (
        "Stage {number} showed that {options}. Since {known}, it follows that {conclusion}."
    ),
    # Countermodels.
    "situation": "Consider the situation in which {situation}.",
    "premise_holds": "Premise {number} is true there, because {literal}.",
    "premises_hold": "Premises {numbers} are true there, because {literal}.",
    "premise_idle": "Premise {number} is true there, because {literal}: its condition is not met.",
    "premises_idle": (
        "Premises {numbers} are true there, because {literal}: their conditions are not met."
    ),
    "hypothesis_fails": "But the hypothesis is false there, because {known}.",
    "no_premises": "There are no premises to satisfy. The hypothesis is false, because {known}.",
    # Verdicts.
    "also_inconsistent": "(As it happens, the premises also contradict one another.)",
    "contradicted": "In fact it is false in every situation in which the premises are true.",
    "undetermined": "The premises also allow a situation in which it is true: they leave it open.",
    "entailed": "Therefore the hypothesis follows from the premises.",
    "not_entailed": "Therefore the hypothesis does not follow from the premises.",
}
# A search also uses "and", "or", "comma", "suppose_false", "inconsistent" and the last two above.
SEARCH = {
    "source": " (premise {number})",
    # Steps.
    "by_premise": "Since {known}, premise {number} shows that {conclusion}.",
    "by_premises": "Since {known}, premises {numbers} show that {literal}.",
    "by_premise_alone": "Premise {number} shows that {conclusion}.",
    "by_supposition": "Since {known}, the supposition shows that {conclusion}.",
    "by_supposition_alone": "The supposition shows that {conclusion}.",
    "clash": " But {negation}: a contradiction.",
    "settled_true": "Since {known}, the hypothesis is true.",
    "settled_false": "Since {known}, the hypothesis is false.",
    # Suppositions and cases.
    "suppose_true": "Suppose that the hypothesis is true. Then {options}.",
    "try": "Try case {number}: {literal}.",
    "back_out": "So case {number} fails, and {literal}.",
    "jump_back": "No later case played a part in that. So case {number} fails, and {literal}.",
    "no_case": "No open case played a part in that.",
    "never_false": "So the hypothesis cannot be false.",
    "never_true": "So the hypothesis cannot be true.",
    # Models.
    "pure": "It does no harm to assume that {literal}.",
    "only_true": (
        "Nothing more is needed. Take the situation in which {situation}, and nothing else holds."
    ),
    "none_true": "Nothing more is needed. Take the situation in which nothing holds.",
    "changed": "Nothing more is needed. Take the earlier situation, except that {situation}.",
    "model_false": "Every premise is true there, and the hypothesis is false.",
    "model_true": "Every premise is true there, and so is the hypothesis.",
    # Answers.
    "used": "The proof rests on these premises: {numbers}.",
    "spare": "Of those, it could do without {numbers}.",
    "is_entailed": "Therefore the premises make the hypothesis true.",
    "is_contradicted": "Therefore the premises make the hypothesis false.",
    "is_undetermined": "Therefore the premises leave the hypothesis open.",
    "is_inconsistent": "Therefore the premises are inconsistent.",
}
_ALL = ENGLISH | SEARCH


def fault_in(sentences: Mapping[str, object], phrasings: Collection[str]) -> str | None:
    """What is wrong with a pack's own sentences, if anything."""
    for key, sentence in sentences.items():
        if key not in _ALL:
            return str(unknown("sentence", key, _ALL)).rstrip(".")
        if not isinstance(sentence, str) or not sentence:
            return f"{key} must be text, such as {_ALL[key]!r}"
        allowed = [name for name, _ in PLACEHOLDER.findall(_ALL[key])]
        for name, attributes in PLACEHOLDER.findall(sentence):
            if name not in allowed:
                return f"{key} has no {{{name}}}; its English is {_ALL[key]!r}"
            choices = [*phrasings, "capitalized"] if name in LITERAL_PLACEHOLDERS else []
            if not set(attributes.split(".")[1:]) <= set(choices):
                return f"{key} asks for {{{name}{attributes}}}, but {name} has no such phrasing"
        if re.search("[{}]", PLACEHOLDER.sub("", sentence)):
            return f"{key} has a brace that is not part of a placeholder, as in {_ALL[key]!r}"
    return None


def gaps_in(pack: str, sentences: Collection[str], *, searching: bool = False) -> str | None:
    """A warning of the sentences that stay English in a user's pack, whose language is unknown."""
    missing = [key for key in (_ALL if searching else ENGLISH) if key not in sentences]
    if not (missing and pack.startswith("custom:")):
        return None
    return (
        f"The pack {pack!r} lacks {len(missing)} of the explanation's sentences, so English ones "
        f"stand in. If it is in another language, add these keys to its explanation.toml: "
        f"{', '.join(missing)}."
    )
