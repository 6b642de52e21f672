"""Words that never change what a command means, and words that always do."""

from functools import cache

from slu._grammar.names import tokenise
from slu._language.cldr import words_of
from slu._language.codes import ENGLISH, base_language, closest_language

_ARTICLES = {
    "en": "the a an my our",
    "de": "der die das den dem des",
    "es": "el la los las",
    "fr": "le la les",
    "it": "il lo la i gli le",
    "nl": "de het",
    "pt": "o a os as",
}
"""Indefinite ones are left out where they are also the number one."""
_THEN = {
    "en": "then also",
    "de": "dann danach",
    "es": "luego después e",
    "fr": "puis ensuite",
    "it": "poi ed",
    "ja": "そして それから",
    "nl": "dan daarna",
    "pt": "depois",
    "ru": "потом затем",
    "zh": "然后 并且 并 再",
}
_HESITATIONS = ("um", "uh", "er", "erm", "hmm")
_ENGLISH_COURTESIES = ("ok", "okay", "hey", "just", "now", "kindly", "thanks", "thank you", "will you")
_NEGATIONS = {
    "en": "no not never don't dont doesn't didn't isn't can't cannot won't shouldn't",
    "de": "nein nicht nie niemals kein keine keinen",
    "es": "no nunca",
    "fr": "ne non pas jamais",
    "it": "no non mai",
    "nl": "nee niet nooit geen",
    "pt": "não nunca",
}
_ENGLISH_CONDITIONS = ("tomorrow", "tonight", "yesterday", "later", "if", "unless", "until", "except")
_ENGLISH_QUESTIONS = ("are", "is", "was", "were", "did", "does", "has", "why", "when", "who", "how")


def articles(language: str = ENGLISH) -> tuple[str, ...]:
    return tuple(_ARTICLES.get(base_language(language), "").split())


def conjunctions(language: str = ENGLISH) -> tuple[str, ...]:
    """What may stand between two commands: "and" as CLDR has it for the language, "then", or both."""
    code = base_language(language)
    both = words_of(code).conjunction
    then = _THEN.get(code, "").split()
    return tuple(filter(None, [both, *then, *(f"{both} {word}" for word in then)]))


def negations(language: str = ENGLISH) -> tuple[str, ...]:
    return tuple(_NEGATIONS.get(base_language(language), "").split())


def may_cancel(token: str, place: int, language: str = ENGLISH) -> bool:
    """Whether the word at `place` in a sentence denies it, puts it off or makes it a question."""
    if token in negations(language):
        return True
    is_question = place == 0 and token in _ENGLISH_QUESTIONS
    return base_language(language) == ENGLISH and (is_question or token in _ENGLISH_CONDITIONS)


@cache
def harmless_phrases(language: str = ENGLISH) -> tuple[str, ...]:
    """Home Assistant's skip words for the language, such as "could you", with articles and hesitations."""
    import home_assistant_intents

    code = closest_language(language, home_assistant_intents.get_languages())
    skipped = (home_assistant_intents.get_intents(code) or {}).get("skip_words", ()) if code else ()
    own = (*_HESITATIONS, *_ENGLISH_COURTESIES) if base_language(language) == ENGLISH else ("hmm",)
    phrases = (" ".join(tokenise(phrase)) for phrase in (*skipped, *articles(language), *own))
    return tuple(filter(None, dict.fromkeys(phrases)))
