"""Reading the sentences that a person wrote. One with two meanings is refused, never guessed."""

import functools
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from ...errors import LogicgenError, UsageError
from ...logic.formulas import marks
from ...logic.formulas.misreadings import Watch
from ...logic.formulas.readings import read_as
from ...logic.formulas.search import settle
from ...logic.formulas.syntax import parse_formula
from ...logic.formulas.tree import XOR, Formula, shape_of, with_usual_variables
from ...logic.formulas.verdict import MOST_WORK, find_verdict
from .domain import PRONOUNS, VARIABLE, Domain, Word
from .grammar import Grammar, english, lines_of
from .sentence_parser import MOST_WORDS, Chart, Token, lexicon, open_class, parser_for, split

Words = tuple[str, ...]
_WORD = re.compile(r"\w[\w'’-]*(?: [0-9]+\b)?")  # Zoë, O'Neil or Unit 9
# In "Dana is French" and "Is Dana French?", the last word may be a property and not a name.
_COMPLEMENT = re.compile(
    r"(?m)^(The only .*)|(?:\b(?:is|are|be|not|also|never|always)|n['’]t) \w+"
    r"|^((?:Is|Are) .*)(?<! by)(?<! as) \w+\W*$"
)
# Words such as x4, security, tenants and Dana's.
_NO_NAME = re.compile(r"[xyz]\d*|...+(ment|tion|ing|ity|ness|[eo]rs|ees|[ae]nts|ists)|.+['’]s")
# The words that can stand where a name can, such as "everyone" and "whoever".
_SUBJECT = re.compile(r"(every|any|some|no|who|them|him|her|it)(one|body|thing|ever|self|selves)")


class Sentences(NamedTuple):
    formulas: list[Formula]
    faults: dict[int, str]
    """For each sentence that gave no formula, its index and what to say after "line 3"."""
    domain: Domain
    """The domain, with the names that it did not list."""


def read_sentences(
    texts: Sequence[str], domain: Domain, has_hypothesis: bool = True, watch: Watch = iter
) -> Sentences:
    """Read all the sentences, and find all their faults. Only a hypothesis may be a question."""
    names = Reader(domain).new_names(unicodedata.normalize("NFC", "\n".join(texts)))
    words = [Word(re.sub(r"\W+", "_", name.lower()), "named", (name,)) for name in names]
    result = Sentences([], {}, replace(domain, words=(*domain.words, *words)))
    reader = Reader(result.domain)
    for index, text in watch(enumerate(texts)):
        try:
            result.formulas.append(reader.read(text, has_hypothesis and index == len(texts) - 1))
        except (ValueError, UsageError) as error:
            result.faults[index] = f"cannot be read: {str(error).rstrip('.')}."
    if names and not result.faults:
        logging.getLogger("logicgen").warning("Taken as new names: %s.", ", ".join(names))
    return result


def read_row(texts: Sequence[str], domain: Domain) -> list[Formula] | None:
    """The formulas, if the sentences are all of the pack `everyday`, as in a pasted row.

    That pack's "either … or" is exclusive, which is safe only if the verdict does not depend on it.
    """
    try:
        found = list(map(parser_for(domain, "everyday").meanings, texts))
        if not all(found):
            return None
        reader = Reader(domain)
        formulas = [reader.one_of([said for said, _ in own], ()) for own in found]
        inclusive = [
            read_as(formula, marks.XOR * any("xor" in each.marks for each in own))[-1]
            for formula, own in zip(formulas, found, strict=True)
        ]
        if inclusive == formulas:
            return formulas
        one, other = (find_verdict(each, MOST_WORK)[0]["verdict"] for each in (formulas, inclusive))
    except (ValueError, LogicgenError):
        return None
    return formulas if one == other else None


@functools.cache
def _grammars(voice: str) -> list[Grammar]:
    """What we write, and what we only read. The kind becomes a slot, since it may be two words."""
    written = [re.sub(r"\{(kinds?)\}", r"{_:\1}", line) for line in english(voice).lines]
    read = lines_of("reading.jinja", voice)
    return [Grammar(tuple(written)), Grammar(tuple(dict.fromkeys(read)))]


class Reader:
    """Reads single sentences in the words of one domain."""

    def __init__(self, domain: Domain) -> None:
        self._written, self._read = _grammars(domain.voice)
        self._tables = defaultdict[str, dict[str, str]](dict)
        for category, _, pattern, text, *_ in self._read.constructions:
            self._tables[category][text] = pattern
        self._phrases = phrases = defaultdict[Words, list[tuple[str, str]]](list)
        for phrase, token, name in lexicon(domain):
            words = self._spelled(" ".join(phrase))
            pronouns = PRONOUNS if token == {"{name}"} else ()  # A new name takes any of them.
            for category in (tag.strip("{}") for tag in (*token, *pronouns)):
                phrases[words].append((category, name))
                phrases[*words[:-1], "only", words[-1]].append((f"only_{category}", name))
                for cut in range(1, min(3, len(words))):  # "badge" is a has_a_verb.
                    phrases[words[cut:]].append(("_".join((*words[:cut], category)), name))
        self._longest, self._own = max(map(len, phrases)), self._written.words | self._read.words
        self._known = self._own.union(*phrases, "(),:")

    def _spelled(self, text: str) -> Words:
        words = split(re.sub("[.;] ", r" \g<0>", text.replace("’", "'")))
        return split(" ".join(self._tables["spelling"].get(word, word) for word in words))

    def new_names(self, text: str) -> list[str]:
        """The capitalised words that are not ordinary, nor a slip for "everyone" or for a name."""
        seen, subjects = set(_WORD.findall(text)), list(filter(_SUBJECT.fullmatch, self._own))
        capitalised = {word.lower() for word in seen if word.istitle()} - self._own

        def is_new(name: str) -> bool:
            words, low = self._spelled(name), name.lower()
            if not name[0].isupper() or words in self._phrases or words[0] in self._own:
                return False
            if low in self._known or low in seen or _NO_NAME.fullmatch(low):
                return False
            near = () if low[-1].isdigit() else ((subjects, 0.8), (capitalised - {low}, 0.75))
            return not any(get_close_matches(low, others, 1, cutoff) for others, cutoff in near)

        return list(filter(is_new, dict.fromkeys(_WORD.findall(_COMPLEMENT.sub(r"\1\2", text)))))

    def read(self, text: str, may_ask: bool) -> Formula:
        words = self._spelled(text.strip().rstrip(".?! "))
        if not 0 < len(words) <= MOST_WORDS:
            raise ValueError(f"a sentence must have 1 to {MOST_WORDS:,} words")
        is_question = words[0] in self._tables["asking"] and words[:1] not in self._phrases
        if (is_question or text.rstrip().endswith("?")) and not may_ask:
            raise ValueError("only the hypothesis may be a question. Make it a statement")
        if unknown := [word for word in words if word not in self._known and not open_class(word)]:
            close = get_close_matches(unknown[0], self._known, 1, 0.75)
            guess = f" Did you mean {close[0]!r}?" if close else ""
            raise self._fault(f"the word {unknown[0][:40]!r} is unknown.{guess}", "unknown", words)
        # The first word of a question goes back after the subject, which may end anywhere.
        orders = [(*words[1:at], words[0], *words[at:]) for at in range(2, len(words) + 1)[:40]]
        orders = orders if is_question and orders and words[1] != "not" else [words]
        for grammar in [self._read] if is_question else [self._written, self._read]:
            charts = [self._chart(grammar, order) for order in orders]
            category = "question" if is_question else "sentence"
            if readings := [said for chart in charts for said in chart.readings(category)]:
                return self.one_of(readings, words)
        rest = " ".join(words[min(max(chart.reached for chart in charts), len(words) - 1) :][:5])
        raise self._fault(f"no construction fits at {rest!r}.", "unread", words)

    def _chart(self, grammar: Grammar, words: Words) -> Chart:
        """A chart of all ways to split the words, since "mentors" may be a noun or a relation."""
        known, tokens = defaultdict(list), []
        for start, word in enumerate(words):
            ahead = self._tables["look_ahead"].get(word, "factual")
            known[ahead, start], tags = [(start, "")], {word, f"{{{ahead}}}", *open_class(word)}
            for end in range(start + 1, min(start + self._longest, len(words)) + 1):
                for category, name in self._phrases.get(words[start:end], ()):
                    known[category, start].append((end, name))
                    tags.add(f"{{{category}}}")
            tokens.append(Token(tags))
        return Chart(grammar, tokens, known)

    def one_of(self, readings: list[str], words: Words) -> Formula:
        """The meaning, if all the readings are proved to be equivalent."""
        texts = (said.format(*words).replace("((⊤) → ", "(") for said in readings)
        trees = [parse_formula(text, "its formula") for text in texts]
        names = [symbol.name for symbol in shape_of(trees[0])[1]]
        for name in filter(VARIABLE.fullmatch, names):
            raise ValueError(f'{name} is no name. Use a name, or "for every … {name}"')
        first, *others = dict.fromkeys(map(with_usual_variables, trees))
        for other in others:
            if settle([Formula(XOR, parts=(first, other))], 200_000).satisfiable is not False:
                raise self._fault(f"it may mean {first}, or {other}.", "choose", words)
        return first

    def _fault(self, cause: str, table: str, words: Words) -> ValueError:
        advice = (say for word, say in self._tables[table].items() if word in (*words, "*"))
        return ValueError(f"{cause} {next(advice)}")
