"""Users' packs: what they can do, and how each kind of mistake is refused."""

import pytest
from wording_cases import MANUAL, every_form, say, write_german, write_pack

from logicgen.errors import UsageError
from logicgen.wording.frames import Wording
from logicgen.wording.packs import load_wording, mislabelled
from logicgen.wording.sentence_parser import Parser

PLAIN = '{{ literals | join(" or ") }}.'


def refusal(tmp_path, forms, literal=None, explanation=None):
    with pytest.raises(UsageError) as caught:
        load_wording(write_pack(tmp_path / "pack", forms, literal, explanation), None, 12)
    return str(caught.value)


def test_the_manuals_german_pack_changes_word_order(tmp_path):
    wording = load_wording(*write_german(tmp_path))
    sentences = every_form(wording, [-1, 2, 3])
    assert sentences == [
        "Alice ist nicht müde oder Alice ist klug oder Alice ist reich.",
        "Wenn Alice müde ist, dann ist Alice klug oder Alice ist reich.",
        "Wenn Alice müde ist und Alice nicht klug ist, dann ist Alice reich.",
    ]
    assert sentences[2] in MANUAL
    assert wording.vocabulary[0] == "Alice ist müde"
    stored = Wording.from_json(wording.to_json(), list(wording.vocabulary))
    assert stored == wording
    assert {Parser(stored).parse(sentence) for sentence in sentences} == {(-1, 2, 3)}


def test_a_language_without_spaces_parses_back(tmp_path):
    forms = """{{ literals | join("或者") }}。
    {% if literals[1:] %}如果{{ negations[0] }}那么{{ literals[1:] | join("或者") }}。{% endif %}"""
    (tmp_path / "v.csv").write_text("下雨,不下雨\n下雨夹雪,不下雨夹雪\n", encoding="utf-8")
    wording = load_wording(write_pack(tmp_path / "zh", forms), tmp_path / "v.csv")
    assert say(wording, [[1, 2]], cuts=1) == ["如果不下雨那么下雨夹雪。"]
    assert Parser(wording).parse("如果不下雨那么下雨夹雪。") == (1, 2)


def test_a_phrasing_can_come_from_a_column_of_the_vocabulary(tmp_path):
    (tmp_path / "v.csv").write_text("positive,negative,As noun\nit rains,it is dry,rain\n")
    literal = 'main: {{ "no " if negated else "" }}{{ as_noun | replace("ai", "AI") }}'
    wording = load_wording(write_pack(tmp_path / "p", PLAIN, literal), tmp_path / "v.csv")
    assert say(wording, [[1, -1]]) == ["rAIn or no rAIn."]


def test_a_cut_for_which_the_pack_has_no_form_takes_any_form(tmp_path):
    wording = load_wording(write_pack(tmp_path / "p", PLAIN), None, 2)
    assert say(wording, [[-1, 2]], cuts=1) == ["Alice is not honest or Alice is curious."]


def test_a_folder_named_paper_does_not_pass_for_the_built_in_pack(tmp_path, monkeypatch):
    write_pack(tmp_path / "paper", PLAIN)
    monkeypatch.chdir(tmp_path)
    wording = load_wording("./paper", None, 2)
    assert (wording.pack, mislabelled(wording)) == ("custom:paper", None)
    assert load_wording("paper", None, 2).pack == "paper"


def test_macros_call_blocks_and_namespaces_work(tmp_path):
    forms = """{% macro stop() %}{{ caller() }}.{% endmacro %}{% set ns = namespace(text="") %}
    {% for x in literals %}{% set ns.text = ns.text ~ x ~ ("" if loop.last else " or ") %}
    {% endfor %}
    {% call stop() %}{{ ns.text }}{% endcall %}"""
    wording = load_wording(write_pack(tmp_path / "p", forms), None, 2)
    assert say(wording, [[1, 2]]) == ["Alice is honest or Alice is curious."]


@pytest.mark.parametrize(
    "expression",
    [
        "literals[0] | upper",
        "literals[0] | length",
        "literals[0][0]",
        "literals[0][1:]",
        "literals[0].lower()",
        'literals | join(" or ") | capitalize',
        'literals | join(" or ") | replace(" is ", " ist ")',
        'literals | map("title") | join(" or ")',
        '(literals | join(" or ")).upper()',
        '(literals | join(" or "))[0]',
        '(literals[0] ~ "") | list | first',
        '"not" in literals[0]',
        '"tall" in literals[0] | string',
        'literals[0] == "Alice is honest"',
        "literals[0] is lower",
        'literals | select("eq", "Alice is honest") | list',
    ],
)
def test_a_form_that_looks_inside_a_phrase_is_refused(tmp_path, expression):
    message = refusal(tmp_path, f"{PLAIN}\n{{{{ {expression} }}}}")
    assert "forms.jinja, line 2" in message
    assert "inside a phrase" in message


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{% for x in literals %}", "endfor"),
        ("{{ literls }}", "'literls' is undefined"),
        ("{{ literals | jion }}", "jion"),
        ("{{ literals[1] }}", "for a clause of 1 literal"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ literals.__class__.__name__ }}", "unsafe"),
        ("{{ literals[0]._slot }}", "unsafe"),
        ("{% include 'other.jinja' %}", "cannot load another file"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "calls itself"),
        ("{% for i in range(10 ** 6) %}{% endfor %}", "Range too big"),
        ("{{ ['or', 'else'] | random }}", "No filter named 'random'"),
    ],
)
def test_a_broken_or_endless_template_gives_file_line_and_reason(tmp_path, line, reason):
    message = refusal(tmp_path, f"{PLAIN}\n{line}")
    assert "forms.jinja, line 2" in message
    assert reason in message


@pytest.mark.parametrize(
    ("forms", "reason"),
    [
        ("{{ literals[0] }}.", "exactly once"),
        ('{{ literals | reverse | join(" or ") }}.', "'<2> or <1>.'"),
        ('{{ (literals + negations) | join(" or ") }}.', "'<1> or <not 1>.'"),
        ("{% if literals | length < 3 %}" + PLAIN + "{% endif %}", "no form for a clause of 3"),
        (PLAIN + '\n{{ negations | join(" or ") }}.', "ambiguous"),
    ],
)
def test_forms_that_cannot_say_their_clause_are_refused(tmp_path, forms, reason):
    assert reason in refusal(tmp_path, forms)


@pytest.mark.parametrize(
    ("literal", "reason"),
    [
        ("{{ positive }}", "a colon"),
        ("main: {{ positive }}", "ambiguous"),
        ("main: {{ negative if negated }}", "printable characters"),
        ("{{ 'a' if negated else 'b' }}: x", "Print the same for all"),
        ("main: {{ colour }}", "literal.jinja, line 1: 'colour' is undefined"),
        ("", "1 to 16 lines"),
    ],
)
def test_faulty_phrasings_are_refused(tmp_path, literal, reason):
    assert reason in refusal(tmp_path, PLAIN, literal)


@pytest.mark.parametrize(
    ("explanation", "reason"),
    [
        ('clsah = "x"', "Did you mean 'clash'"),
        ('clash = "{known}"', "clash has no {known}"),
        ('clash = "{negation.verb_last}"', "no such phrasing"),
        ('clash = "{number"', "brace"),
        ('clash = "a\\nb"', "one line"),
        ("clash = 3", "must be text"),
        ("clash = ", "not valid TOML"),
    ],
)
def test_faulty_sentences_for_explanations_are_refused(tmp_path, explanation, reason):
    assert reason in refusal(tmp_path, PLAIN, None, explanation)


def test_a_wrong_pack_name_or_file_name_gets_the_nearest_right_one(tmp_path):
    with pytest.raises(UsageError, match="Did you mean 'varied-2'"):
        load_wording("vareid")
    with pytest.raises(UsageError, match=r"no forms\.jinja"):
        load_wording(tmp_path)
    (write_pack(tmp_path, PLAIN) / "literals.jinja").touch()
    with pytest.raises(UsageError, match=r"Did you mean 'literal\.jinja'"):
        load_wording(tmp_path)
    (tmp_path / "literals.jinja").rename(tmp_path / "explanations.toml")
    with pytest.raises(UsageError, match=r"Did you mean 'explanation\.toml'"):
        load_wording(tmp_path)
