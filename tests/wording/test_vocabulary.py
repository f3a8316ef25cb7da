import hashlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wording_cases import every_form, say

from logicgen.errors import UsageError
from logicgen.wording.packs import load_wording
from logicgen.wording.sentence_parser import Parser

WORDNET = Path("/usr/share/wordnet")
PHRASES = {1: "it rains", -1: "it is dry", 2: "Zoë sings, badly", -2: "Zoë is quiet"}


def load(tmp_path, name, data, pack="paper", size=None):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_wording(pack, tmp_path / name, size)


def test_the_built_in_vocabulary_never_changes():
    words = load_wording().vocabulary
    assert len(set(words)) == 100_000
    assert {phrase.split()[0] for phrase in words[:150]} == {"Alice"}
    assert all(re.fullmatch(r"[A-Z][a-z]+ is (an? )?[A-Za-z]+", phrase) for phrase in words)
    assert load_wording("paper", "neutral", 151).vocabulary == words[:151]
    assert hashlib.sha256("\n".join(words).encode()).hexdigest()[:16] == "2f6e5b1fb49414f2"


@pytest.mark.skipif(not WORDNET.is_dir(), reason="needs WordNet: apt-get install wordnet-base")
@pytest.mark.parametrize("part", ["adj", "noun"])
def test_wordnet_relates_no_two_properties(part):
    properties = [x.lower().split()[2:] for x in load_wording("paper", None, 150).vocabulary]
    ours = {words[-1] for words in properties if len(words) == (2 if part == "noun" else 1)}
    members, links = {}, {}
    for line in (WORDNET / f"data.{part}").read_text("utf-8").splitlines():
        if not line.startswith(" "):
            fields = line.partition("|")[0].split()
            lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            members[fields[0]] = ours & {lemma.lower().partition("(")[0] for lemma in lemmas}
            links[fields[0]] = line
    assert len(set().union(*members.values())) > 0.8 * len(ours)
    for synset, words in members.items():
        if words:
            # Antonyms, similar and "see also" adjectives, and hypernyms at any distance.
            related = re.findall(r" [!&^@] (\d{8}) ", links[synset])
            for other in related:
                related += re.findall(r" @ (\d{8}) ", links.get(other, ""))
            assert len(words.union(*(members.get(other, ()) for other in related))) == 1


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.txt", "tall\nblasé\nin bed"),
        ("v.txt", "# Mine\r\n tall \r\n\r\nblasé\r\nin\u00a0 bed\r\n".encode("cp1252")),
        ("v.txt", "tall\t\nblase\u0301\nin bed\n".encode("utf-16")),
        ("v.jsonl", '{"property": "tall"}\n{"property": "blasé"}\n{"property": "in bed"}'),
        ("v", "tall,\nblasé,\nin bed,\n"),
        ("v.csv", "Property\ntall\nblasé\nin bed\n"),
        ("v.csv", "number,property\n1,tall\n2,blasé\n3,in bed\n"),
        ("v.csv", 'Property,,\n"tall",,\nblasé,,\nin bed,,\n,,\n'),
    ],
)
def test_a_list_of_properties_reads_the_same_however_it_was_saved(tmp_path, name, data):
    wording = load(tmp_path, name, data)
    assert wording.vocabulary == ("Alice is tall", "Alice is blasé", "Alice is in bed")
    assert wording.phrases()[-2] == "Alice is not blasé"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.csv", 'it rains,it is dry\n"Zoë sings, badly", Zoë is quiet'),
        (
            "v.CSV",
            "\ufeffPositive;Negative\r\nit rains;it is dry\r\nZoë sings, badly;Zoë is quiet\r\n",
        ),
        ("v.txt", "it rains\tit is dry\r\nZoë sings, badly\tZoë is quiet\r\n".encode("utf-16")),
        (
            "v.csv",
            "sep=;\nMy atoms;;\n;;\nNo.;Negative;Positive\n"
            "0;it is dry;it rains\n1;Zoë is quiet;Zoë sings, badly\n".encode("cp1252"),
        ),
    ],
)
def test_a_table_of_phrases_reads_the_same_however_it_was_saved(tmp_path, name, data):
    assert load(tmp_path, name, data).phrases() == PHRASES


def test_a_table_may_name_people(tmp_path):
    table = "person,property\nBob,tall\nAlice,tall\n"
    assert load(tmp_path, "v.csv", table).vocabulary == ("Bob is tall", "Alice is tall")
    assert load(tmp_path, "v.csv", table, "symbolic").vocabulary == ("[Bob is tall]", "tall")


def test_a_phrase_gets_a_capital_only_where_it_opens_the_sentence(tmp_path):
    wording = load(tmp_path, "v.csv", "it rains,it is dry\niPods sell,iPods flop\n")
    assert say(wording, [[1, 1], [1, 1], [2]], cuts=[0, 1, 0]) == [
        "It rains or it rains.",
        "If it is dry then it rains.",
        "iPods sell.",
    ]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("v.txt", "tall\n\nbrave\nTall\n", "lines 1 and 4: .*twice"),
        ("v.txt", "tall\nbrave\nnot tall\n", "lines 1 and 3: .*'Alice is not tall'"),
        ("v.txt", "tall\nbrave\ntall\u200b\n", "lines 1 and 3"),
        ("v.csv", "positive,negative\na,b\nc,c\n", "line 3: .*twice"),
        ("v.txt", "tall\nrich or famous\n", "line 2: .*ambiguous.*'or'"),
        ("v.txt", "tall\nbrave\ntall or Alice is brave\n", "ambiguous with .*lines 1, 2 and 3"),
        (
            "v.csv",
            "positive,negative\na,b\nc,d\nIf b then c,e\n",
            "ambiguous with .*lines 2, 3 and 4",
        ),
        ("v.txt", "tall\nBob is brave\n", "line 2: .*whole phrase"),
        ("v.csv", "a,not a\nc\n", "line 2: the negative cell is empty"),
        ("v.csv", "a,b\nc,d,e\nf,g\n", "no known header"),
        ("v.csv", "positive,negative\nc,d,e\nf,g\n", "line 2 has more cells than the header"),
        ("v.csv", "positive,negative,positive\na,b,c\n", "two columns"),
        ("v.txt", "tall\nbra\x1bve\n", "line 2: .*printable"),
        ("v.txt", "tall\n" + "x" * 495, "line 2"),
        ("v.csv", "positive,negative\n", "no atoms"),
        ("v.csv", "positive\nit rains\n", "may be a header"),
        ("v.txt", "tall\nbrave\nproperty\nkind\n", "does not start with a header"),
        ("v.txt", "", "no atoms"),
        ("v.csv", "text,negation\nit rains,it is dry\n", "may be a header"),
        ("v.csv", "Name,Property\nBob,tall\nEve,brave\n", "Name it person"),
        ("v.csv", "1,tall\n2,brave\n", "no known header"),
        ("v.csv", "It rains.,It is dry.\nIt is hot.,It is cold.\n", "line 1: .*full stop"),
    ],
)
def test_a_faulty_vocabulary_is_refused_with_its_lines(tmp_path, name, data, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, name, data)


def test_the_size_takes_the_first_atoms_and_no_more_than_there_are(tmp_path):
    assert load(tmp_path, "v.txt", "tall\nbrave\n", size=1).vocabulary == ("Alice is tall",)
    with pytest.raises(UsageError, match=r"has 2 .*--vocab-size 2 or less"):
        load(tmp_path, "v.txt", "tall\nbrave\n", size=3)
    for size in (0, 100_001):
        with pytest.raises(UsageError, match="from 1 to 100,000"):
            load_wording(vocab_size=size)


@given(
    st.lists(st.sampled_from(["a", "B", " or ", "If ", "not ", *',,;\t"\n\n.\0é', "sep="])),
    st.sampled_from(["v.txt", "v.csv"]),
)
def test_any_file_gives_a_clear_error_or_sentences_that_parse_back(tmp_path, pieces, name):
    try:
        wording = load(tmp_path, name, "".join(pieces))
    except UsageError:
        return
    clause = (-1, len(wording.vocabulary))
    assert {Parser(wording).parse(text) for text in every_form(wording, clause)} == {clause}
