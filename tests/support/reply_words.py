"""Reads the lists and phrases of an explanation back into the checker's formulas."""

import contextlib
import re

from logicgen.logic.formulas.syntax import parse_formula
from logicgen.rows.formula_trees import deny, read
from logicgen.wording.formulas.sentence_parser import parser_for

NOTE = re.compile(r" \((?:premise (\d+)|(by logic alone))\)")
SOMEBODY = "q9"


def join(connective, trees):
    return trees[0] if len(trees) == 1 else (connective, *trees)


def members(tree):
    return [each for part in tree[1:] for each in members(part)] if tree[0] == "∧" else [tree]


def split(text, joints=", and |, | and | or "):
    """The members of a list, at the commas and conjunctions that are outside parentheses."""
    found, depth = [""], 0
    for piece in re.split(rf"([()]|{joints})", text):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and re.fullmatch(joints, piece):
            found.append("")
        else:
            found[-1] += piece
    return found


class ReplyWords:
    """In a domain's English, or in symbols if there is no domain."""

    def __init__(self, domain, hypothesis):
        self.domain, self.hypothesis = domain, hypothesis
        words = domain.words if domain else ()
        self.names = {word.forms[0]: word.name for word in words if word.arity < 0}
        self.kind = domain.kind if domain else "individual"
        self.who = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))

    def name(self, text):
        return self.names[text] if self.domain else text

    def formula(self, text):
        if found := re.fullmatch("the hypothesis (is true|holds|is false)", text):
            return deny(self.hypothesis) if found[1] == "is false" else self.hypothesis
        if self.domain is None:
            return read(text)
        same = rf"({self.who}) is (not )?the same {self.kind} as ({self.who})"
        if found := re.fullmatch(same, text):
            atom = ("atom", "=", self.name(found[1]), self.name(found[3]))
            return deny(atom) if found[2] else atom
        for each in (text, re.sub(r"^\((.*)\)$", r"\1", text)):
            with contextlib.suppress(ValueError):
                return read(str(parse_formula(parser_for(self.domain, "english").parse(each))))
        return self.quantified(text)

    def quantified(self, text):
        """Reads "Ann admires no poet" as what it says of a stand-in for the poet."""
        stand_in = next(name for name in self.names if name not in text)
        words = text.split(" ")
        spans = [(0, end) for end in range(2, len(words))]
        for start, end in [*spans, *((start, len(words)) for start in range(1, len(words)))]:
            if words[start] in ("no", "some", "every"):
                with contextlib.suppress(ValueError):
                    facts = self.sort(" ".join(words[start + 1 : end]), stand_in)
                    said = self.formula(" ".join([*words[:start], stand_in, *words[end:]]))
                    # "Ann does not admire every poet" says that she does not admire some.
                    is_some = words[start] == "some" or said[0] == "¬"
                    last = said if is_some or words[start] == "no" else deny(said)
                    some = ("∃", self.name(stand_in), join("∧", [*facts, last]))
                    return some if is_some else deny(some)
        raise ValueError(text)

    def sort(self, text, name):
        """What "baker other than Bob who sings" says of the one with this name."""
        pattern = r"(.*?)(?: other than (.*?))?(?: (?:who|that) (.*))?"
        noun, others, rest = re.fullmatch(pattern, text).groups("")
        said = [f"{name} is {self.domain.with_article(noun)}"] if noun != self.kind else []
        said += [f"{name} is not the same {self.kind} as {n}" for n in split(others) if n]
        said += [f"{name} {rest}"] if rest else []
        return [tree for each in said for tree in self.listed(each)]

    def about(self, predicate):
        """The literal that "sings" says of SOMEBODY."""
        name = next(iter(self.names))
        atom = self.formula(f"{name} {predicate}")
        assert atom[0] == "atom" and atom[2:] == (self.name(name),)
        return (*atom[:2], SOMEBODY)

    def listed(self, text):
        return [tree for tree, _ in self.noted(text)]

    def noted(self, text):
        """Each member of a list, with the first note that follows it: a number, or 0 for logic."""
        with contextlib.suppress(ValueError, KeyError):
            return self._pieces(text)
        notes = NOTE.findall(text) or [("", "")]
        return [(self.formula(NOTE.sub("", text)), _note(*notes[-1]))]

    def _pieces(self, text):
        found, subjects = [], []
        each_of = rf"each of ((?:(?:{self.who})(?:, | and ))+(?:{self.who})) "
        if self.domain:
            text = re.sub(each_of, lambda names: "&".join(split(names[1])) + " ", text)
        for piece in split(text, ", and |, | and "):
            note = _note(*next(iter(NOTE.findall(piece)), ("", "")))
            piece = NOTE.sub("", piece)
            if self.domain and (named := re.fullmatch(rf"((?:(?:{self.who})&?)+) (.*)", piece)):
                subjects, piece = named[1].split("&"), named[2]
                trees = [self.formula(f"{subject} {piece}") for subject in subjects]
            else:
                try:
                    trees = [self.formula(piece)]
                except ValueError:
                    trees = [self.formula(f"{subject} {piece}") for subject in subjects or [""]]
            found += [(tree, note) for tree in trees]
        return found

    def said(self, text):
        """What a list says, whether its members are joined by "and" or by "or"."""
        with contextlib.suppress(ValueError):
            if (options := split(text, " or "))[1:]:
                return [join("∨", list(map(self.formula, options)))]
        return self.listed(text)


def _note(number, logic):
    return int(number) if number else 0 if logic else None
