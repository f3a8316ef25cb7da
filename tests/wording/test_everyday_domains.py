"""The everyday domains: many words, none offensive, and none related to another in meaning."""

import functools
import itertools
import re
from collections import Counter

import pytest

import logicgen
from logicgen.strategies.wordnet.database import DEBIAN_FOLDER
from logicgen.strategies.wordnet.offensive import EDITIONS
from logicgen.wording.formulas.grammar import PLURAL
from logicgen.wording.formulas.wording import EVERYDAY_DOMAINS, load_domain

DOMAINS = list(map(load_domain, EVERYDAY_DOMAINS))
FUNCTION_WORDS = re.compile(
    "an?|the|has|can|was|be|been|about|across|after|against|along|around|at|before|behind|beside"
    "|between|by|down|for|from|in|into|like|near|of|off|on|onto|out|over|through|to|under|up|with"
)
SORTS_IN_WORDNET = {"noun": ("noun",), "adj": ("adjective",), "verb": ("verb", "relation")}
needs_wordnet = pytest.mark.skipif(
    not (DEBIAN_FOLDER / "data.adj").is_file(), reason=f"WordNet is not in {DEBIAN_FOLDER}"
)


def every_word():
    """Each word of each form of each phrase, names and plurals included."""
    forms = (form for d in DOMAINS for word in d.words for form in d.forms(word).values())
    return set(" ".join(forms).lower().split())


@functools.cache
def wordnet_lines(file):
    """The lines of a WordNet file, by their first field."""
    lines = (DEBIAN_FOLDER / file).read_text("utf-8").splitlines()
    return {line.partition(" ")[0]: line for line in lines}


def linked(part, sense, symbol):
    line = wordnet_lines(f"data.{part}")[sense].partition("|")[0]
    return set(re.findall(rf" {re.escape(symbol)} (\d{{8}}) ", line))


def related_senses(part, sense):
    """The sense itself, and those that it implies or is the opposite of."""
    if part == "adj":  # Adjectives have no hypernyms, but cluster around heads that have antonyms.
        heads = {sense} if linked(part, sense, "!") else linked(part, sense, "&")
        return {sense}.union(heads, *(linked(part, head, "!") for head in heads))
    above = (related_senses(part, each) for each in linked(part, sense, "@"))
    return {sense}.union(linked(part, sense, "!"), linked(part, sense, "*"), *above)


def related_pairs(part, lemmas):
    """The pairs of lemmas whose first senses are related."""
    index = wordnet_lines(f"index.{part}")
    senses = {each: re.search(r"\d{8}", index[each])[0] for each in lemmas if each in index}
    related = {each: related_senses(part, sense) for each, sense in senses.items()}
    return [(a, b) for a, b in itertools.permutations(senses, 2) if senses[b] in related[a]]


def test_there_are_thousands_of_words_besides_the_names():
    phrases = (word.forms[0] for domain in DOMAINS for word in domain.words if word.arity > 0)
    words = set(" ".join(phrases).lower().split())
    # Without these endings, "bake" and "bakes" count once, as do "study" and "studies".
    stems = {re.sub("(ies|es|s|e|y)$", "", w) for w in words if not FUNCTION_WORDS.fullmatch(w)}
    assert len(stems) >= 3_000


@pytest.mark.parametrize("domain", DOMAINS, ids=EVERYDAY_DOMAINS)
def test_no_form_belongs_to_two_words_and_there_are_nouns_for_syllogisms(domain):
    forms = Counter(
        form.lower() for word in domain.words for form in {*domain.forms(word).values()}
    )
    assert [form for form, count in forms.items() if count > 1] == []
    nouns = sum(word.sort == "noun" for word in domain.words)
    assert nouns >= (100 if domain.voice == "people" else 40)


@pytest.mark.parametrize("name", EVERYDAY_DOMAINS)
def test_each_domain_serves_the_default_problems_of_rules(name):
    assert {row["domain"] for row in logicgen.preview("rules", domain=name, rows=3).rows} == {name}


def test_no_word_is_on_our_offensive_list():
    assert not every_word() & set(" ".join(EDITIONS).split())


@needs_wordnet
def test_no_word_is_marked_offensive_by_wordnet(wordnet_readers):
    read_nouns, offensive_words = wordnet_readers
    assert not every_word() & offensive_words(read_nouns(), len(EDITIONS))


@needs_wordnet
@pytest.mark.parametrize(
    ("part", "lemmas"),
    [
        ("noun", ["pianist", "musician"]),
        ("noun", ["souvenir", "keepsake"]),
        ("adj", ["damp", "dry"]),
        ("verb", ["snore", "sleep"]),
    ],
)
def test_the_search_for_related_words_finds_them(part, lemmas):
    assert tuple(lemmas) in related_pairs(part, lemmas)


@needs_wordnet
@pytest.mark.parametrize("domain", DOMAINS, ids=EVERYDAY_DOMAINS)
def test_wordnet_relates_no_two_words_of_a_domain(domain):
    for part, sorts in SORTS_IN_WORDNET.items():
        form = PLURAL if part == "verb" else 0
        phrases = [domain.forms(word)[form] for word in domain.words if word.sort in sorts]
        assert related_pairs(part, [phrase.replace(" ", "_") for phrase in phrases]) == []
