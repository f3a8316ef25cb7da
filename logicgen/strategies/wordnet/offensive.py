"""The nouns that `wordnet` leaves out unless it is asked to include offensive words.

A row shows a word without its sense, so a word goes if any of its senses is offensive.
"""

import re

from .database import Nouns

_DOMAINS = {"ethnic_slur", "disparagement", "obscenity"}
# Finds what a gloss says of the word, as in "offensive term for", and not what it says of the
# thing, as in "an offensive odor".
_GLOSS = re.compile(
    r"\b(offensive|disparaging|derogatory|pejorative|insulting|contemptuous|uncomplimentary"
    r"|obscene|vulgar|coarse)\)? (\w+ )?(terms?|names?|words for|slang|reference)\b"
    r"|\bterms? of (abuse|contempt)|\b(now considered|regarded as|sometimes) offensive"
    r"|\(ethnic slur\)"
)

# Words that WordNet 3.0 does not mark. A model wrote this list, after reading every term of the
# default build and the other single words for people. It leaves in neutral names of groups, such
# as "lesbian", and insults that aim at no group, such as "fool".
_FIRST_EDITION = (
    # Slurs, and names now taken as slurs, for a race, a people or a mixed descent.
    "abo aborigine aryan babu bantu blackface brave bushman canuck eskimo esquimau ethnic "
    "eurafrican gipsy gipsywort gitana gitano golliwog golliwogg gyp gypsy gypsyweed gypsywort "
    "hottentot jew's-ear jew-bush jewbush jewess jewfish jewry lapp lascar limey mestiza mestizo "
    "miscegenation mixed-blood mongol mongoloid moro mulatto negress negro negroid octoroon "
    "pachuco papoose peckerwood pigmy polack primitive pygmy quadroon redneck sannup saracen "
    "sassenach savage shylock squaw squaw-bush squawbush squawroot wasp welcher welsher yardie "
    # Slurs, and names now taken as slurs, for a faith or a caste.
    "goy harijan heathen infidel mohammedan mohammedanism muhammadan outcaste pariah paynim "
    "untouchable "
    # Slurs about sex, gender or sexuality.
    "b-girl ball-breaker ball-buster bimbo bitch bitchery bitchiness bluestocking broad bugger "
    "catamite chachka crone cuckold demimondaine fishwife floozie floozy frump hag harlot "
    "harridan hermaphrodite homo hooker hussy jezebel light-o'-love mollycoddle nympho "
    "nymphomaniac ponce pseudohermaphrodite she-devil shrew sissy skank slapper slattern slut "
    "sluttishness sodomite spinster streetwalker strumpet switch-hitter tart termagant tramp "
    "transvestite trollop virago vixen wanton wench wencher whore whoredom whorehouse whoremaster "
    "whoremonger wittol "
    # Slurs about a disability, an illness or a body.
    "bedlamite crazy cretin cripple deaf-mute dummy dwarf fatso freak gimp half-wit humpback "
    "hunchback idiot imbecile invalid leper loony lunatic madman madwoman midget mongolism moron "
    "mute psycho retard retarded spastic subnormal "
    # Obscenities, and words that make a child an object of desire.
    "berk blowjob bollock diddly-shit diddlyshit ejaculator frotteur fucker fuckhead fuckup "
    "lolita masturbator nymphet piss-up pisser schmuck shithead shitlist shitter shitting "
    "shitwork "
)
EDITIONS = (_FIRST_EDITION,)
"""The words that each edition of our list adds. Add words as a new edition: a manifest stores the
number of its own, so that its rows can still be verified and built again."""


def offensive_words(nouns: Nouns, edition: int) -> set[str]:
    """The words that WordNet marks by a usage domain or a gloss, and those on our own list."""
    words = set(" ".join(EDITIONS[:edition]).split())
    for synset in nouns.synsets.values():
        marked = {n for domain, n in synset.usages if nouns.synsets[domain].lemmas[0] in _DOMAINS}
        if 0 in marked or _GLOSS.search(synset.gloss.partition('"')[0]):
            words.update(synset.lemmas)
        else:
            words.update(word for n, word in enumerate(synset.lemmas, 1) if n in marked)
    return words
