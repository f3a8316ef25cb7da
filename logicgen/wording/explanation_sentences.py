"""The connecting sentences of explanations, which a pack may replace with its own."""

import re
from collections.abc import Collection, Iterable, Mapping

from ..errors import unknown

# A placeholder and its attributes, such as {known} or {conclusion.verb_last.capitalized}.
PLACEHOLDER = re.compile(r"\{(\w+)((?:\.\w+)*)\}")
# These hold literals, so they can take a phrasing. The others hold numbers.
_LITERAL_PLACEHOLDERS = ("known", "conclusion", "literal", "negation", "options", "situation")

ENGLISH = {
    "and": " and ",
    "or": " or ",
    "comma": ", ",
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
    "suppose_false": "Suppose that the hypothesis is false. Then {known}.",
    "suppose_true": "Suppose that the hypothesis is true. Then {options}.",
    "try": "Try case {number}: {literal}.",
    "back_out": "So case {number} fails, and {literal}.",
    "jump_back": "No later case played a part in that. So case {number} fails, and {literal}.",
    "no_case": "No open case played a part in that.",
    "never_false": "So the hypothesis cannot be false.",
    "never_true": "So the hypothesis cannot be true.",
    "inconsistent": (
        "The premises cannot all be true, so there is no situation in which they hold and the "
        "hypothesis fails. Inconsistent premises entail everything."
    ),
    # Models.
    "situation": "Consider the situation in which {situation}.",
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
    "entailed": "Therefore the hypothesis follows from the premises.",
    "not_entailed": "Therefore the hypothesis does not follow from the premises.",
    "is_entailed": "Therefore the premises make the hypothesis true.",
    "is_contradicted": "Therefore the premises make the hypothesis false.",
    "is_undetermined": "Therefore the premises leave the hypothesis open.",
    "is_inconsistent": "Therefore the premises are inconsistent.",
}
# Stored manifests and users' packs hold these keys too, but no explanation says them.
_UNUSED = """
    fact reworded step contradiction verbatim reached alternative condition_fails claim_holds enough
    tautology suppose_condition condition_suffices condition_impossible refuted split case
    cases_closed case_closed supposed stage stage_result last_stage result_fact result_step
    premise_holds premises_hold premise_idle premises_idle hypothesis_fails no_premises
    also_inconsistent contradicted undetermined
""".split()  # noqa: SIM905


def in_use(sentences: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Those of a pack's sentences that an explanation can say."""
    return {key: sentence for key, sentence in sentences if key in ENGLISH}


def fault_in(sentences: Mapping[str, object], phrasings: Collection[str]) -> str | None:
    """What is wrong with a pack's own sentences, if anything."""
    for key, sentence in sentences.items():
        if key in _UNUSED and isinstance(sentence, str):
            continue
        if key not in ENGLISH:
            return str(unknown("sentence", key, ENGLISH)).rstrip(".")
        if not isinstance(sentence, str) or not sentence:
            return f"{key} must be text, such as {ENGLISH[key]!r}"
        allowed = [name for name, _ in PLACEHOLDER.findall(ENGLISH[key])]
        for name, attributes in PLACEHOLDER.findall(sentence):
            if name not in allowed:
                return f"{key} has no {{{name}}}; its English is {ENGLISH[key]!r}"
            choices = [*phrasings, "capitalized"] if name in _LITERAL_PLACEHOLDERS else []
            if not set(attributes.split(".")[1:]) <= set(choices):
                return f"{key} asks for {{{name}{attributes}}}, but {name} has no such phrasing"
        if re.search("[{}]", PLACEHOLDER.sub("", sentence)):
            return f"{key} has a brace that is not part of a placeholder, as in {ENGLISH[key]!r}"
    return None


def gaps_in(pack: str, sentences: Collection[str]) -> str | None:
    """A warning of the sentences that stay English in a user's pack, whose language is unknown."""
    missing = [key for key in ENGLISH if key not in sentences]
    if not (missing and pack.startswith("custom:")):
        return None
    return (
        f"The pack {pack!r} lacks {len(missing)} of the explanation's sentences, so English ones "
        f"stand in. If it is in another language, add these keys to its explanation.toml: "
        f"{', '.join(missing)}."
    )
