"""Seeded corpora for the experiments of both papers. Neither supplies its data, so the words are ours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from slu._meaning import Meaning
from slu._research.referents import Referent, Words, intent_referent, value_referent


@dataclass(frozen=True)
class Situation:
    words: Words
    meanings: tuple[Meaning, ...]
    """The first is the one meant."""


def meaning(verb: str, **nouns: str) -> Meaning:
    return Meaning(verb.upper(), {role: noun.upper() for role, noun in nouns.items()})


def gold_lexicon(situations: Sequence[Situation]) -> dict[str, Referent]:
    """Each referential word's referent, which by construction is its spelling in capitals."""
    links = {}
    for situation in situations:
        meant = situation.meanings[0]
        links[meant.intent.lower()] = intent_referent(meant.intent)
        links |= {str(value).lower(): value_referent(value) for value in meant.slots.values()}
    return links


# Thesis, section 4.4.1.

_PEOPLE = ("eve", "mom", "papa", "baby", "dog")
_THINGS = ("cookie", "ball", "celery", "book", "juice", "box", "cup", "paper")
_TRANSITIVE_SHARE = {
    **{"go": 0.0, "get": 1.0, "put": 1.0, "come": 0.0, "see": 0.7, "eat": 0.7},
    **{"take": 1.0, "look": 0.0, "make": 1.0, "sit": 0.0, "fall": 0.0},
}
"""The thesis's eleven verbs, the most frequent first."""
_PERSON_SHARE = 0.25
"""Of the themes of the verbs that can take a person."""
CONJOINED_SHARE = 0.04
"""Of intransitive sentences. The thesis says only that they are much rarer than transitive ones."""


def _zipf(items: Sequence[str], random: Random) -> str:
    return random.choices(items, [1 / rank for rank in range(1, len(items) + 1)])[0]


def child_directed(seed: int, size: int = 500) -> list[Situation]:
    """Short sentences with Zipf frequencies, in place of those counted in the Eve corpus.

    The thesis does not list its frequencies, so the ranks and the shares are assumptions.
    """
    random = Random(seed)
    situations = []
    for _ in range(size):
        verb, agent = _zipf(list(_TRANSITIVE_SHARE), random), _zipf(_PEOPLE, random)
        other = _zipf([person for person in _PEOPLE if person != agent], random)
        words: Words
        if random.random() < _TRANSITIVE_SHARE[verb]:
            is_person = verb in ("get", "see", "take") and random.random() < _PERSON_SHARE
            theme = other if is_person else _zipf(_THINGS, random)
            words, meant = (agent, verb, theme), meaning(verb, agent=agent, theme=theme)
        elif random.random() < CONJOINED_SHARE:
            words, meant = (agent, "and", other, verb), meaning(verb, agent1=agent, agent2=other)
        else:
            words, meant = (agent, verb), meaning(verb, agent=agent)
        situations.append(Situation(words, (meant,)))
    return situations


# Sadeghi and Scheutz, "Evaluation data".

ORDERS = ("SVO", "SOV", "VSO", "VOS", "OSV", "OVS")
ORDER_ROLES = {"S": "agent", "O": "theme"}

_NOUNS = {
    "person": ("mom", "dad", "girl", "boy", "baby"),
    "pet": ("dog", "cat"),
    "food": ("cookie", "apple", "bread"),
    "drink": ("milk", "juice"),
    "text": ("book", "letter"),
    "thing": ("box", "key", "ball"),
    "place": ("kitchen", "garden", "room"),
}
_PREPOSITION_ROLES = {"in": "place", "to": "goal", "from": "source", "with": "partner", "for": "beneficiary"}
_FRAMES = {
    "falls": "thing; food; person; thing in place; person in place",
    "drops": "person thing; person food; pet thing; person text; person thing in place",
    "pushes": "person thing; person pet; pet thing; person thing to person; person thing in place",
    "pulls": "person thing; person pet; pet thing; person thing from person; person thing with person",
    "takes": "person thing; pet food; person thing from person; person text from person; pet drink from pet",
    "gives": "person thing to person; person food to person; person text to person; person drink to pet",
    "eats": "person; pet; person food; pet food; person food in place",
    "feeds": "person pet; person person; person pet in place; person pet for person",
    "drinks": "person; pet; person drink; pet drink; person drink in place",
    "reads": "person; person text; person text to person; person text in place; person text with person",
}
"""48 frames: the kinds of the subject and the object, then a preposition and the kind of its noun."""
_DETERMINERS = ("the", "a", "that")
_ADJECTIVES = ("big", "small", "red", "blue", "nice", "old", "new", "good", "little", "happy")


def _situation(random: Random, order: str) -> Situation:
    verb = random.choice(list(_FRAMES))
    frame = random.choice(_FRAMES[verb].split("; "))
    core, *phrase = re.split(f" ({'|'.join(_PREPOSITION_ROLES)}) ", frame)
    kinds = dict(zip(ORDER_ROLES.values(), core.split(), strict=False))
    if phrase:
        kinds[_PREPOSITION_ROLES[phrase[0]]] = phrase[1]
    nouns: dict[str, str] = {}
    for role, kind in kinds.items():
        nouns[role] = random.choice([noun for noun in _NOUNS[kind] if noun not in nouns.values()])
    constituents = {"V": verb} | {
        letter: nouns[role] for letter, role in ORDER_ROLES.items() if role in nouns
    }
    words = [constituents[letter] for letter in order if letter in constituents]
    if phrase:
        words += [phrase[0], nouns[_PREPOSITION_ROLES[phrase[0]]]]
    return Situation(tuple(words), (meaning(verb, **nouns),))


def d1(seed: int, *, order: str = "SVO", size: int = 500) -> list[Situation]:
    """One event a scene; only prepositions refer to nothing."""
    random = Random(seed)
    return [_situation(random, order) for _ in range(size)]


def d2(seed: int) -> list[Situation]:
    """D1, with two determiners or adjectives before nouns in half of the utterances."""
    random = Random(f"modifiers {seed}")
    situations = []
    for situation in d1(seed):
        words = list(situation.words)
        if random.random() < 0.5:
            nouns = [str(value).lower() for value in situation.meanings[0].slots.values()]
            for modifier in random.sample(_DETERMINERS + _ADJECTIVES, 2):
                words.insert(words.index(random.choice(nouns)), modifier)
        situations.append(Situation(tuple(words), situation.meanings))
    return situations


def d3(seed: int) -> list[Situation]:
    """D1, with a second description of the event wherever the verb allows one."""
    return [Situation(one.words, one.meanings + _other_description(one.meanings[0])) for one in d1(seed)]


def _other_description(meant: Meaning) -> tuple[Meaning, ...]:
    nouns = {role: str(value) for role, value in meant.slots.items()}
    match meant.intent.lower():
        case "drops":
            return (meaning("falls", agent=nouns["theme"]),)
        case "feeds":
            return (meaning("eats", agent=nouns["theme"]),)
        case "gives":
            return (meaning("takes", agent=nouns["goal"], theme=nouns["theme"], source=nouns["agent"]),)
        case "takes" if "source" in nouns:
            return (meaning("gives", agent=nouns["source"], theme=nouns["theme"], goal=nouns["agent"]),)
    return ()


def _new_words(random: Random, count: int) -> list[str]:
    syllables = [onset + vowel for onset in "bdfgklmnpstvz" for vowel in "aiou"]
    return ["".join(random.sample(syllables, 3)) for _ in range(count)]


def d4(seed: int) -> list[Situation]:
    """Ten situations in which every word and referent is new."""
    random = Random(f"d4 {seed}")
    triples = [_new_words(random, 3) for _ in range(10)]
    return [Situation((s, v, o), (meaning(v, agent=s, theme=o),)) for s, v, o in triples]


def d5(seed: int) -> list[Situation]:
    """Five situations with a new noun, and a new adjective before the known one."""
    random = Random(f"d5 {seed}")
    situations = []
    for _ in range(5):
        (adjective, noun), agent = _new_words(random, 2), random.choice(_NOUNS["person"])
        verb = random.choice(["eats", "takes", "drops", "pushes", "pulls"])
        situations.append(
            Situation((adjective, agent, verb, noun), (meaning(verb, agent=agent, theme=noun),))
        )
    return situations


def d6(seed: int) -> list[Situation]:
    """Five situations with a new verb, perhaps a new noun, and two or three views of one happening."""
    random = Random(f"d6 {seed}")
    situations = []
    for _ in range(5):
        chase, flee, run, stranger = _new_words(random, 4)
        agent, theme = random.choice(_NOUNS["person"]), random.choice([*_NOUNS["pet"], stranger])
        scene = [meaning(chase, agent=agent, theme=theme), meaning(flee, agent=theme, theme=agent)]
        scene += [meaning(run, agent=agent)] * random.randint(0, 1)
        situations.append(Situation((agent, chase, theme), tuple(scene)))
    return situations
