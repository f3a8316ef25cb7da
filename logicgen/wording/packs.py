"""Making a wording from a template pack and a vocabulary, and checking that it is unambiguous."""

import functools
import logging
import re
from pathlib import Path

from ..decoding import parse_toml
from ..errors import UsageError, unknown
from ..files import TEMPLATES, StrPath
from ..settings import MOST_LITERALS, MOST_VOCABULARY
from ..text_files import read_text
from .ambiguity import find_ambiguity
from .explanation_sentences import fault_in, gaps_in, in_use
from .frames import MAX_FRAME, UNPRINTABLE, WORD_LIST, Wording
from .pack_templates import make_frames, make_phrasings
from .sandbox import Template
from .vocabulary import Vocabulary, built_in_vocabulary
from .vocabulary_file import read_vocabulary

BUILT_IN_PACKS = ("paper", "varied-2", "symbolic")
_FILES = ("forms.jinja", "literal.jinja", "explanation.toml")
# A misspelt file of a pack, such as form.j2 or explanations.toml.
_LIKE_A_PACKS_FILE = re.compile(r".*\.(jinja2?|jinja\.txt|j2)|expla.*\.toml(\.txt)?")

_log = logging.getLogger("logicgen")
_compiled = functools.lru_cache(maxsize=16)(Template)


def load_wording(
    templates: StrPath = "paper",
    vocabulary: StrPath | None = None,
    vocab_size: int | None = None,
    longest: int = 3,
    columns: str | None = None,
) -> Wording:
    """The wording of clauses of 1 to `longest` literals, over the first `vocab_size` atoms.

    `templates` is a built-in pack's name or a folder, and `vocabulary` "neutral" (the default) or a
    file, whose `columns` may be named. A `vocab_size` of None takes every atom.
    """
    if not 1 <= longest <= MOST_LITERALS:
        raise UsageError(f"A clause may have 1 to {MOST_LITERALS} literals, not {longest}.")
    if vocab_size is not None and not 1 <= vocab_size <= MOST_VOCABULARY:
        raise UsageError(f"--vocab-size must be from 1 to {MOST_VOCABULARY:,}, not {vocab_size}.")
    name, folder = _find_pack(templates)
    if vocabulary is not None and vocabulary != WORD_LIST:
        words = read_vocabulary(vocabulary, vocab_size, columns)
    elif columns is None:
        words = built_in_vocabulary(vocab_size or MOST_VOCABULARY)
    else:
        raise UsageError("--vocabulary-columns describes a file. Pass --vocabulary FILE too.")
    wording = _assemble(name, folder, words, longest)
    # The tests show once and for all that our own packs and words are unambiguous.
    if name not in BUILT_IN_PACKS or words.path:
        check_unambiguous(wording, words)
        _refuse_connectives(wording, words)
    if words.path:
        _log.info('Read %d atoms from %s. Example: "%s"', len(words), words.path, _example(wording))
    if wording.explanation and (gaps := gaps_in(name, dict(wording.explanation))):
        _log.warning("%s", gaps)
    return wording


def mislabelled(wording: Wording) -> str | None:
    """Why a wording that names a built-in pack is not that pack's, or None if it is."""
    if wording.pack not in BUILT_IN_PACKS:
        return None
    size = len(wording.vocabulary) if wording.source == "built-in" else 1
    true = load_wording(wording.pack, None, size, wording.longest)
    if [phrasing.name for phrasing in wording.phrasings] != ["main"]:
        return f"its phrasings are not those of the pack {wording.pack!r}"
    if wording.frames != true.frames:
        odd = [wording.notation(frame) for frame in wording.frames if frame not in true.frames]
        example = f", which has no form {odd[0]!r}" if odd else ""
        return f"its sentence forms are not those of the pack {wording.pack!r}{example}"
    if in_use(wording.explanation) != in_use(true.explanation):
        return f"its sentences for explanations are not those of the pack {wording.pack!r}"
    is_ours = wording.source == "built-in" and not wording.is_withdrawn
    if is_ours and wording.vocabulary != true.vocabulary:
        return "its vocabulary is not the built-in one"
    for positive, negative in zip(wording.vocabulary, wording.phrasings[0].negative, strict=True):
        if wording.pack == "symbolic":
            negates = negative == "¬" + positive
        else:
            # A user's CSV file may give any phrase as the negative one.
            negates = wording.source == "phrases" or any(
                negative == f"{positive[: verb.end()]} not{positive[verb.end() :]}"
                for verb in re.finditer(" is(?= )", positive)
            )
        if not negates:
            return f"the pack {wording.pack!r} does not negate {positive!r} as {negative!r}"
    return None


def _example(wording: Wording) -> str:
    """A sentence that shows the first atom and, if it has room, the negation of the last."""
    frame = [frame for frame in wording.frames if len(frame.slots) <= 2][-1]
    first, *others = (wording.phrasings[slot.phrasing] for slot in frame.slots)
    return frame.filled([first.positive[0], *(each.negative[-1] for each in others)])


def _find_pack(templates: StrPath) -> tuple[str, Path]:
    if isinstance(templates, str) and templates in BUILT_IN_PACKS:
        return templates, TEMPLATES / "packs" / templates
    folder = Path(templates)
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Pass --templates the folder that holds it.")
    if not str(templates) or not folder.is_dir():
        error = unknown("template pack", str(templates), BUILT_IN_PACKS)
        raise UsageError(f"{error} Or name a folder that holds forms.jinja.")
    # A misspelt name would silently give the default phrases, or explanations in English.
    for path in sorted(folder.glob("[!.]*")):
        if path.name not in _FILES and _LIKE_A_PACKS_FILE.fullmatch(path.name):
            raise UsageError(f"{folder}: {unknown('file', path.name, _FILES)}")
    if not (folder / "forms.jinja").exists():
        raise UsageError(f"{folder} is not a template pack: it has no forms.jinja. Add one.")
    return "custom:" + UNPRINTABLE.sub("?", folder.resolve().name), folder


def _assemble(name: str, folder: Path, words: Vocabulary, longest: int) -> Wording:
    forms, literal, explanation = (folder / file for file in _FILES)
    phrasings = make_phrasings(_template(literal) if literal.exists() else None, words)
    names = [phrasing.name for phrasing in phrasings]
    frames = make_frames(_template(forms), names, longest)
    script = sorted(_read_sentences(explanation, names).items()) if explanation.exists() else ()
    word_list = None if words.path else WORD_LIST
    return Wording(name, words.source, phrasings, frames, tuple(script), word_list)


def _template(path: Path) -> Template:
    return _compiled(read_text(path), str(path))


def _read_sentences(path: Path, phrasings: list[str]) -> dict[str, str]:
    sentences = parse_toml(read_text(path), path)
    if fault := fault_in(sentences, phrasings):
        raise UsageError(f"{path}: {fault}.")
    for key, sentence in sentences.items():
        if len(sentence) > MAX_FRAME or UNPRINTABLE.search(sentence):
            raise UsageError(f"{path}: {key} must be one line of up to {MAX_FRAME:,} characters.")
    return sentences


def check_unambiguous(wording: Wording, words: Vocabulary | None = None) -> None:
    """Raise UsageError, with an example, if any sentence of the wording has two readings."""
    if (found := find_ambiguity(wording)) is None:
        return
    phrases = wording.phrases()
    first, second = (
        " or ".join(f"[{phrases[literal]}]" for literal in clause)
        for clause in (found.first, found.second)
    )
    where = f" with {words.place(found.first + found.second)}" if words and words.path else ""
    raise UsageError(
        f"The pack {wording.pack!r} is ambiguous{where}: {found.sentence!r} can mean the clause "
        f"{list(found.first)}, {first}, or the clause {list(found.second)}, {second}. "
        "Reword the phrase or the sentence form."
    )


def _refuse_connectives(wording: Wording, words: Vocabulary) -> None:
    """Refuse "rich or famous": a person, who has no list of the atoms, would read it as two."""
    joints = {text for frame in wording.frames for text in frame.texts[1:-1]}
    words_between = sorted(text for text in joints if re.fullmatch(r" \S.* ", text))
    if not words_between or not words.path:
        return
    connective = re.compile("|".join(map(re.escape, words_between)))
    for phrasing in range(len(wording.phrasings)):
        for literal, phrase in wording.phrases(phrasing).items():
            if found := connective.search(f" {phrase} "):
                raise UsageError(
                    f"{words.place([literal])}: {phrase!r} would make sentences ambiguous, as "
                    f"the pack joins phrases with {found[0].strip()!r}. Reword or hyphenate it."
                )
