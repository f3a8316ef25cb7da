"""The ways in which people spell a formula, and what to tell them when one is not read."""

import re

from .tree import ALL, AND, IF, IFF, NOT, OR, SOME, XOR

NAME = re.compile(r"\w+(?:[-.'’]\w+)*")
"""A predicate or an individual, such as gate-4, st.louis or o'hara."""
END = "the end"
TOKEN = re.compile(rf"{NAME.pattern}|<?[-=]+>|<[-=]|:-|&&|\|\||[!=]=|/\\|\\/|\S")
QUANTIFIER = re.compile(
    r"""(?P<bracket> \( \s* )?                                      # (∀x)
    (?: ∀ | \b (?:forall|all) \b
      | (?P<some> ∃ | \b (?:exists|some) \b )
        (?: \s* (?: (?P<one>!) | (?P<kind> [≥≤=] | [<>]= ) \s* (?P<number> [0-9]{1,9}+ ) ) )? )
    \s* (?P<variables> (?!\d) \w++
      (?: (?: \s+ [a-z]\d* )++ (?= \s* (?: [:,] | \.\W ) )          # ∀x y: r(x, y)
        | (?: \s*,\s* \w++ (?! \s* (?: [=≠] | != | \(\s*\w+\s*[,)] ) ) )* ) )  # ∀x, y
    (?(bracket) \s* \) )
    (?P<to_the_end> \s* [.:,] )?                                    # ∀x. p(x) → q(x)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIGNS = {
    NOT: "~ ! ∼ ￢",
    AND: "& && /\\ ⋀",
    OR: "| || \\/ ⋁",
    XOR: "⊻",
    IF: "-> --> => ==> ⇒ ⟶ ⟹ ⊃",
    IFF: "<-> <--> <=> <==> ⇔ ⟷ ⟺ ≡",
    "=": "==",
    "≠": "!=",
    ALL: "forall",
    SOME: "exists",
}
SIGNS = {spelling: sign for sign, spellings in _SIGNS.items() for spelling in spellings.split()}
WORDS = {"not": NOT, "and": AND, "or": OR, "xor": XOR, "implies": IF, "iff": IFF}
"""These, like CONSTANTS, are read in any letter case. In a stored formula they are plain names."""
CONSTANTS = {"true": "⊤", "false": "⊥"}

# Each pattern is matched against what was expected and what was found, as in `a formula: -`.
_HINTS = {
    r".*: \^": "Write ∧ or & for “and”, and ⊕ or xor for “exclusive or”.",
    r".*: (<=?|>|[≤≥+*])": "There are no comparisons or sums: name the property, as in "
    "over_40(x). Write implication as → or ->, and counting as ∃≥2 x p(x) or exists>=2 x p(x).",
    r".*: (<-|:-|[←⇐⟵])": "Put the condition first, and quantify: ∀x (p(x) ∧ q(x) → r(x)).",
    r".*: ([∈∉]|in)": "There are no sets. Write ∀x (s(x) → p(x)), or ∃x (s(x) ∧ p(x)).",
    r".*: [=≠]": "Identity joins two names, as in a = b. Join two statements with ↔ or ⊕. There "
    "are no functions: write mother(ann, bo) for mother(ann) = bo.",
    r'"," or "\)": \(|.*identity: \(': "There are no functions. Use a relation: write "
    "∃y (mother(x, y) ∧ tall(y)) for tall(mother(x)).",
    r'"," or "\)": [^)]*': "A name is letters, digits and _, with - . or ' only inside.",
    r"an argument: [⊤⊥]": "To say that p is true or false, write p or ¬p.",
    r"a formula: [∧∨⊕→↔]": "A connective stands between its two parts, as in p → q.",
    r"a formula: [-−]": "Write negation as ¬ or ~.",
    r".*: [∀∃∄]": "Write a quantifier as in ∀x (p(x) → q(x)), ¬∃x p(x) or ∃≥2 x p(x).",
    rf'.*"[)\]]": {END}|.*the end: [)\]]': "The brackets do not balance.",
    r".*": "The connectives are ¬ ∧ ∨ ⊕ → ↔ ∀ ∃, or ~ & | xor -> <-> forall exists.",
}


def hint(wanted: str, found: str) -> str:
    """How to write what was probably meant, where the token `found` stands for the `wanted` one."""
    return next(text for case, text in _HINTS.items() if re.fullmatch(case, f"{wanted}: {found}"))
