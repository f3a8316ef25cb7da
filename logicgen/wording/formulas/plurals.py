"""The plurals of nouns and verbs. A domain lists under [plurals] those that the rules get wrong."""

import re
from collections.abc import Mapping

_IRREGULAR = {
    **{"person": "people", "man": "men", "woman": "women", "child": "children"},
    **{"has": "have", "hasn't": "haven't", "does": "do", "doesn't": "don't", "was": "were"},
}
# The word that changes: "tow" in "tow truck" does not, but "head" in "head of state" does.
_HEAD = re.compile(r"[^ ]+(?= (?:of|in|on|at|for|from|to|with) |$)")


def plural_noun(phrase: str, listed: Mapping[str, str]) -> str:
    """The noun "tour guide" gives "tour guides". `listed` may hold it, or only "guide"."""

    def plural(head: re.Match[str]) -> str:
        stem = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|z|ch|sh)$", r"\1e", head[0]))
        return listed.get(head[0]) or _IRREGULAR.get(head[0], f"{stem}s")

    return listed.get(phrase) or _HEAD.sub(plural, phrase, count=1)


def plural_verb(phrase: str, denial: str, listed: Mapping[str, str]) -> str:
    """The verb "flies kites" gives "fly kites", which its denial "does not fly kites" shows."""
    bare = phrase != denial and re.fullmatch("does(?: not|n['’]t) (.+)", denial)
    # Otherwise the verb is the first word that is not "never", and "can" stays as it is.
    before, verb, after = re.split("^(never |)([^ ]+)", phrase)[1:]
    stem = re.sub("(?<=..)ies$", "y", re.sub("(?<=ss|ch|sh|.x|.o)es$", "", verb))
    verb = listed.get(verb) or _IRREGULAR.get(verb) or re.sub("(?<!s)s$", "", stem)
    return listed.get(phrase) or (bare[1] if bare else before + verb + after)
