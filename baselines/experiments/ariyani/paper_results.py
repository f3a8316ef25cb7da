"""The runs behind Tables 1 to 4 of Ariyani et al. (2024), with the accuracies that they print."""

from dataclasses import replace

from .trials import Trial

JOINT = Trial("joint")
ORDER = Trial("order", {"layers": 1, "width": 1000})
_ORDER_0L = Trial("order", {"layers": 0})
_ORDER_768 = Trial("order", {"layers": 1, "width": 768})
_ORDER_2L = Trial("order", {"layers": 2, "width": 1000})
_TIED, _UNTIED = (Trial("joint-premise-order", {"tied": tied}) for tied in (True, False))
_BI_ENCODER = Trial("bi-encoder")

# The figures of Tables 1, 2 and 4 are on the SAT, RP and LP tests.
TABLE_1 = {
    "Joint encoder": (JOINT, (95.6, 97.2, 88.8)),
    "Order embeddings (0L)": (_ORDER_0L, (91.5, 93.5, 85.3)),
    "Order embeddings (1L, d=768)": (_ORDER_768, (92.2, 93.1, 86.4)),
    "Order embeddings (1L, d=1000)": (ORDER, (92.8, 94.8, 89.0)),
    "Order embeddings (2L, d=1000)": (_ORDER_2L, (90.5, 93.6, 84.2)),
    "Joint premise order embeddings (tied)": (_TIED, (73.0, 76.6, 53.9)),
    "Joint premise order embeddings": (_UNTIED, (69.2, 69.3, 50.0)),
    "Joint premise bi-encoder": (_BI_ENCODER, (66.7, 60.4, 50.1)),
}

# The recipe and the one before it, then the figures of order embeddings and of the joint encoder.
_TRAINING_SETS = {
    "SAT": ("paper", None, (92.8, 94.8, 88.9), (95.6, 97.2, 88.8)),
    "SAT (200K)": ("paper-200k", None, (93.3, 96.5, 90.1), (96.4, 98.4, 94.7)),
    "SAT + easy examples": ("paper-plus-easy", None, (91.5, 93.9, 84.2), (96.0, 96.4, 94.4)),
    "SAT + patterns": ("paper-plus-patterns", None, (84.8, 87.3, 70.2), (95.5, 96.1, 86.8)),
    "patterns, then SAT": ("paper", "paper-patterns", (88.0, 87.0, 75.3), (95.2, 94.7, 86.7)),
    "RP": ("paper-rp", None, (55.5, 98.4, 92.5), (54.6, 98.6, 96.1)),
    "LP": ("paper-lp", None, (55.7, 95.0, 97.4), (53.3, 89.3, 99.4)),
}
TABLE_2 = {
    f"{model} on {name}": (replace(trial, recipe=recipe, first=first), figures[column])
    for column, (model, trial) in enumerate([("Order embeddings", ORDER), ("Joint encoder", JOINT)])
    for name, (recipe, first, *figures) in _TRAINING_SETS.items()
}

PATTERNS = (
    *("weakening", "resolution", "contradiction", "tautology", "modus_ponens"),
    *("strengthening", "abduction", "random"),
)
_ORDER_AFTER_PATTERNS = replace(ORDER, first="paper-patterns")
TABLE_3 = {
    "Joint encoder": (JOINT, (96.4, 93.2, 6.1, 0.9, 100, 100, 100, 98.5)),
    "Order embeddings (0L)": (_ORDER_0L, (0.0, 25.4, 13.0, 0.0, 15.7, 100, 100, 99.8)),
    "Order embeddings (1L, d=1000)": (ORDER, (90.1, 35.8, 89.7, 1.2, 21.0, 100, 99.9, 98.2)),
    "Joint premise order embeddings (tied)": (
        _TIED,
        (42.7, 37.2, 31.0, 11.3, 8.9, 91.5, 96.3, 87.0),
    ),
    "Joint premise order embeddings": (_UNTIED, (6.6, 17.3, 35.8, 0.4, 57.6, 97.9, 65.5, 99.3)),
    "Joint premise bi-encoder": (_BI_ENCODER, (11.7, 0.1, 64.3, 3.9, 3.3, 100, 95.9, 96.8)),
    "Joint encoder on SAT + patterns": (
        replace(JOINT, recipe="paper-plus-patterns"),
        (99.6, 99.0, 50.5, 99.5, 100, 99.3, 100, 97.8),
    ),
    "Joint encoder on patterns, then SAT": (
        replace(JOINT, first="paper-patterns"),
        (98.7, 53.1, 5.2, 1.0, 99.2, 99.1, 100, 98.4),
    ),
    "Order embeddings on SAT + patterns": (
        replace(ORDER, recipe="paper-plus-patterns"),
        (88.1, 49.5, 83.0, 82.1, 25.5, 99.5, 96.2, 94.5),
    ),
    "Order embeddings on patterns, then SAT": (
        _ORDER_AFTER_PATTERNS,
        (89.5, 39.5, 75.5, 2.7, 14.6, 100, 99.3, 96.6),
    ),
}
TABLE_3_AT_THRESHOLD_1 = {
    "Order embeddings (1L, d=1000), λ = 1": (ORDER, (95.9, 52.4, 97.2, 4.7, 62.2, 100, 99.5, 97.4)),
    "Order embeddings on patterns, then SAT, λ = 1": (
        _ORDER_AFTER_PATTERNS,
        (93.2, 57.1, 90.4, 4.5, 53.7, 100, 99.0, 96.6),
    ),
}

# Order embeddings with no layers, by encoder.
TABLE_4 = {
    "google-bert/bert-base-uncased": (91.5, 93.5, 85.3),
    "google-bert/bert-large-uncased": (83.7, 83.1, 71.9),
    "FacebookAI/roberta-base": (90.7, 92.3, 82.2),
    "FacebookAI/roberta-large": (85.6, 85.7, 72.9),
    "albert/albert-base-v2": (91.1, 88.4, 78.2),
    "albert/albert-large-v2": (87.4, 84.2, 74.7),
    "albert/albert-xlarge-v2": (74.7, 81.5, 71.2),
    "distilbert/distilbert-base-uncased": (92.2, 94.2, 88.7),
}
