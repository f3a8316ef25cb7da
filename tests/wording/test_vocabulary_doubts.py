"""A user's vocabulary is read rightly, or refused with the cause and the flag that chooses."""

import pytest

import logicgen
from logicgen.errors import UsageError
from logicgen.recipe import make_recipe
from logicgen.wording.packs import load_wording

ALICE = ("Alice is tall", "Alice is honest", "Alice is brave")
OTHERS = ("Bob is tall", "Eve is honest", "Dan is brave")


def read(tmp_path, name, text, columns=None):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return load_wording("paper", tmp_path / name, columns=columns).vocabulary


def lines(form, header=None):
    fields = zip((1, 2, 3), ("tall", "honest", "brave"), ("Bob", "Eve", "Dan"), strict=True)
    rows = [form.format(n=n, word=word, who=who, letter=" abc"[n]) for n, word, who in fields]
    return "\n".join([header] * bool(header) + rows)


@pytest.mark.parametrize(
    ("text", "columns", "atoms"),
    [
        (lines("{who},{word}", "Person,Property"), None, OTHERS),
        (lines("{n};{word};{who}", "My list\nid;Property;person"), None, OTHERS),
        (lines("{who},{word},x", "Person,Property,Notes"), None, OTHERS),
        (lines("{word},{n}20", "word,frequency"), "property=word", ALICE),
        (lines("{n},{word},0.{n}", "Rank,Property,Share"), None, ALICE),
        (lines("{who},{word}"), "person,property", OTHERS),
        (lines("{word},{n}"), "property,count", ALICE),
        (lines("{who},{word}", "Wer,Ist wie"), "person=wer, property=Ist wie", OTHERS),
        (lines("{who},{word}", "Name,Property"), "property=Property", ALICE),
        (lines("{word},x{n},y{n}", "term,positive,negative"), "property=term", ALICE),
        (lines("{word}", "Eigenschaft"), "property=Eigenschaft", ALICE),
        ("in room 1\nin room 2", "property", ("Alice is in room 1", "Alice is in room 2")),
        ("wet,dry\nhot,cold", "positive,negative", ("wet", "hot")),
        ("Canadian\ntall\nbrave", "property", ("Alice is Canadian", *ALICE[::2])),
    ],
)
def test_a_header_or_the_flag_says_what_the_columns_hold(tmp_path, text, columns, atoms):
    assert read(tmp_path, "v.csv", text, columns) == atoms


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[
            (lines(form), "bullet")
            for form in (
                *(
                    "- {word}",
                    "• {word}",
                    "-{word}",
                    "{n}. {word}",
                    "{n} {word}",
                    "{letter}) {word}",
                ),
                *("{word} {n}0", "{word}: {n}", "{word}/ADJ", "{word} - a trait", "{word} (adj)"),
                *('"{word}"', "'{word}',", "“{word}”", "**{word}**", "<li>{word}</li>"),
                *("| {word} |", '{{"word": "{word}"}}'),
            )
        ],
        (lines("{n}.\t{word}"), "no known header"),
        (lines("{word}", "```"), "punctuation"),
        (lines("{word}", "## Mine"), "bullet"),
        (lines("{word}", "these:"), "heading"),
        ('[\n "tall",\n "brave"\n]', "bullets"),
        ("WORDS = ['tall', 'brave']", "no known header"),
        ("tall # or big\nbrave\nkind", "comment"),
        ("tall,\nhonest,\nbrave.", "full stop"),
        ("tall, honest,\nbrave, kind,\nwitty", "bullets"),
        ("is tall\nis brave", "whole phrase"),
        *[
            (lines("{word}", header), "may be a header.*property=HEADER")
            for header in ("Eigenschaft", "quality", "my word list", "0", "column_1", "My people")
        ],
        *[
            (text, "do not look like.*--vocabulary-columns")
            for text in (
                lines("{who},{word}"),
                lines("{who},{word}", "wer,wie"),
                lines("{word},{who} is {word}"),
                "tall,short\nrich,poor",
                "tall, honest",
                "a baker,a cook\na pilot,a flier",
            )
        ],
        (lines("{word},{n}", "property,count") + "\nTotal,6", "line 5: .*total"),
        (lines("{word},{n}0"), "no known header.*--vocabulary-columns"),
        (lines("{who},{word}", "Name,Trait"), "'Name,Trait' may be a header"),
        (lines("{who},{word}", "Employee,Property"), "'employee' would be ignored"),
        (lines("{word},ADJ", "word,class"), "may be a header"),
        (lines("{who} sings,{who} is quiet", "Satz,Gegenteil"), "may be a header"),
        (lines("{who} sings,{who} is quiet", "When true,When false"), "may be a header"),
    ],
)
def test_markup_and_doubtful_columns_are_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, "v.txt", text)


@pytest.mark.parametrize(
    "text",
    [
        "6 feet tall\na C# developer\nborn in Paris, Texas\nwell-read\nCanadian\nkind\npositive",
        "Tall\nHonest\nBrave",
        "müde\nklug\n高い\nलंबा",
        "word1\nword2\nword3",
    ],
)
def test_odd_properties_that_are_no_markup_stay_as_they_are(tmp_path, text):
    assert read(tmp_path, "v.txt", text) == tuple(f"Alice is {x}" for x in text.split("\n"))


@pytest.mark.parametrize(
    "text",
    [
        "it rains,the sky is clear\nthe door is open,the door is shut\nBob sings,Bob is quiet",
        "x = 1,x ≠ 1\ny = 2,y ≠ 2\n3 is prime,3 is not prime",
        "llueve,no llueve\nnieva,no nieva",
        "下雨,不下雨\n天很冷,天不冷",
        "wet(grass),¬wet(grass)\np,!p\nfair,unfair",
    ],
)
def test_phrases_and_their_negations_need_no_header(tmp_path, text):
    assert read(tmp_path, "v.csv", text) == tuple(row.split(",")[0] for row in text.split("\n"))


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("person=Name", "needs a column property"),
        ("person,property=Trait", "a header for every column"),
        ("property", "which has 2, not 1"),
        ("person,property", "may be a header"),
        ("property=Quality", "a header that names quality"),
        ("positive=Name", "both positive and negative"),
    ],
)
def test_a_flag_that_does_not_fit_the_file_is_refused(tmp_path, columns, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, "v.csv", lines("{who},{word}", "Name,Trait"), columns)


def test_the_command_says_how_it_read_the_file_with_an_example(cli, tmp_path):
    (tmp_path / "v.csv").write_text(lines("{who},{word}"), "utf-8")
    flags = ["--vocabulary", "v.csv", "--vocabulary-columns", "person,property", "--atoms", 2]
    assert ('Read 3 atoms from v.csv. Example: "If Bob is tall then Dan is not brave."\n') in cli(
        "preview", *flags
    ).stderr
    settings = {"vocabulary": "v.csv", "vocabulary_columns": ["person", "property"], "atoms": 2}
    assert logicgen.stream(**settings).wording.vocabulary == OTHERS
    with pytest.raises(UsageError, match="describes a file"):
        make_recipe(vocabulary_columns="property")
