"""The connecting sentences that are said only of formulas. A pack never needs them."""

OF_FORMULAS = {
    # What is known, and what is asked.
    "known": "We know that {known}.",
    "known_at": "The facts about {who} are in premises {number}.",
    "question": "We need to know whether {literal}.",
    "question_both": "We need to know whether {literal}, or whether {negation}.",
    "turn_true": "Can we show instead that the hypothesis is true?",
    "turn_false": "Can we show instead that the hypothesis is false?",
    # Steps.
    "recalled": "We know that {known}.",
    "by_premise_next": "So by premise {number}, {conclusion}.",
    "by_logic": "Since {known}, it follows that {conclusion}.",
    "by_logic_next": "So {conclusion}.",
    "by_logic_alone": "Logic alone shows that {conclusion}.",
    "source_logic": " (by logic alone)",
    # Suppositions and cases.
    "suppose": "Suppose that {literal}.",
    "suppose_instead": "Suppose instead that {literal}.",
    "options": "Since {known}, premise {number} shows that {options}.",
    "options_alone": "By premise {number}, {options}.",
    "either_way": "In each case, {literal}.",
    "so": "So {literal}.",
    # What is needed, and where the chain breaks.
    "would": "Since {known}, premise {number} would show that {literal} if {needs}.",
    "would_alone": "Premise {number} would show that {literal} if {needs}.",
    "would_next": "Since {known}, that would follow from premise {number} if {needs}.",
    "would_next_alone": "That would follow from premise {number} if {needs}.",
    "would_by_logic": "Since {known}, it would follow that {literal} if {needs}.",
    "would_by_logic_alone": "It would follow that {literal} if {needs}.",
    "would_by_logic_next": "Since {known}, that would follow if {needs}.",
    "would_by_logic_next_alone": "That would follow if {needs}.",
    "would_be_true": "Since {known}, the hypothesis would be true if {needs}.",
    "would_be_true_alone": "The hypothesis would be true if {needs}.",
    "would_be_false": "Since {known}, the hypothesis would be false if {needs}.",
    "would_be_false_alone": "The hypothesis would be false if {needs}.",
    "dead_end": "Nothing shows that {literal}.",
    "dead_end_but": "But nothing shows that {literal}.",
    "dead_end_here": "But nothing shows this.",
    "dead_end_too": "Nor does anything show that {literal}.",
    "denied": "But {known}.",
    "converse": "Although {known}, premise {number} only goes the other way.",
    "inverse": "Premise {number} does not apply, since {known}.",
    "not_enough": "Premise {number} does not show it, even though {known}.",
    "look_alike": "It is not enough that {known}.",
    # Examples.
    "example": (
        "The hypothesis can be {value}: say that {facts}, with the rest as the premises require."
    ),
    "counterexample": (
        "For a counterexample, say that {facts}, with the rest as the premises require."
    ),
    "example_too": "It can also be {value}: say instead that {facts}.",
    "there": "The hypothesis is {value} there.",
}
