"""Random Rhasspy profiles, with rhasspy-nlu as their oracle.

They avoid three things in which rhasspy-nlu 0.4 contradicts Rhasspy's manual, where `slu` follows the manual:
it ignores the step of `10..30,10`, takes `off:0!bool` for true, and loses a zero that is converted twice.
"""

import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rhasspynlu
from rhasspynlu.jsgf import walk_expression

from oracles.comparing import SAMPLES, Learned, described, disagreements

_WORDS = ("red", "big", "lamp", "door", "go", "to", "the", "now")
_SLOTS = ("a", "b", "c")
_RANGES = {"2..4": (2, 4, 1), "19..22": (19, 22, 1), "$rhasspy/number,10,30,10": (10, 30, 10)}
_OUR_OWN_NUMBERS = re.compile(r"\boh\b|nought")


class _Writer:
    def __init__(self, chance: random.Random) -> None:
        self._pick = chance.choice

    def files(self) -> dict[str, str]:
        """The second file uses the rules of the first."""
        lines = ["[X]", f"plain = {self._words(1)}", f"tagged = {self._tagged(0)}", "# a comment"]
        lines += [self._sentence("") for _ in range(2)]
        return {
            "sentences.ini": "\n".join(lines),
            "intents/more.ini": f"[Y]\n{self._sentence('X.')}\n",
            "slots/things": "".join(f"{self._word()} {self._words(0)}\n" for _ in range(3)),
            "slots/home/kinds,lamp": f"{self._word()}:(Two Words)\n({self._word()} | go):(Some Text)\n",
        }

    def _sentence(self, owner: str) -> str:
        parts: list[Callable[[], str]] = [
            lambda: self._words(1),
            lambda: self._tagged(1),
            lambda: self._tagged(1),
            lambda: f"[{self._word()} {self._tagged(0)}]",
            lambda: f"({self._tagged(0)} | {self._word()})",
            lambda: self._pick(
                [f"<{owner}plain>", f"<{owner}tagged>", f"<{owner}plain>{{{self._pick(_SLOTS)}}}"]
            ),
        ]
        start = self._pick(["", f"\\[{self._word()}] "]) + self._word()
        return " ".join([start, *(self._pick(parts)() for _ in range(self._pick([1, 2, 3])))])

    def _tagged(self, depth: int) -> str:
        slot = self._pick(_SLOTS)
        ways = [
            lambda: f"({self._words(1)}){{{slot}}}",
            lambda: f"({self._words(1)}){{{slot}:{self._pick(['on', '5', '5!int', 'Some Text'])}}}",
            lambda: f"{self._pick(['$things', '($things)', '$home/kinds,lamp'])}{{{slot}}}",
            lambda: f"({self._pick(list(_RANGES))}){{{slot}{self._pick(['', '!int', '!float'])}}}",
            lambda: f"({self._word()}:1 | {self._word()}:0){{{slot}!{self._pick(['int', 'float'])}}}",
            lambda: f"({self._word()}:true | {self._word()}:False){{{slot}!bool}}",
            lambda: f"({self._word()} [{self._word()}]){{{slot}!upper}}",
            lambda: f"[{self._word()}]{{{slot}{self._pick(['', ':yes'])}}}",
            lambda: f"(:){{{slot}:{self._word()}}}",
        ]
        nested = [lambda: f"({self._word()} {self._tagged(0)}){{{slot}}}"]
        return self._pick(ways + nested * depth)()

    def _words(self, depth: int) -> str:
        parts: list[Callable[[], str]] = [
            self._word,
            self._word,
            lambda: self._pick([f"{self._word()}:{self._word()}", f"{self._word()}:", f":{self._word()}"]),
            lambda: self._pick(["7", "21", *_RANGES, f"{self._word()}:8!int"]),
        ]
        groups = [
            lambda: f"[{self._words(depth - 1)}]",
            lambda: f"({self._words(depth - 1)} | {self._words(depth - 1)})",
            lambda: f"({self._word()} {self._word()}):{self._pick(['both', '(Some Text)', '9!int'])} ",
        ]
        return " ".join(self._pick(parts + groups * depth)() for _ in range(self._pick([1, 2])))

    def _word(self) -> str:
        return self._pick(_WORDS)


def _graph(folder: Path, files: dict[str, str]) -> Any:
    """What Rhasspy's training makes of a profile. Files stand in for its program that lists numbers."""
    (numbers := folder / "numbers" / "rhasspy").mkdir(parents=True)
    for low, high, step in _RANGES.values():
        (numbers / f"number,{low},{high},{step}").write_text("\n".join(map(str, range(low, high + 1, step))))
    intents = rhasspynlu.parse_ini("\n".join(text for name, text in files.items() if name.endswith(".ini")))
    sentences, rules = rhasspynlu.ini_jsgf.split_rules(intents)
    in_words = partial(rhasspynlu.number_transform, language="en")

    def visit(visitor: Any, replacements: Any) -> None:
        for sentence in (
            sentence for each in (*sentences.values(), *replacements.values()) for sentence in each
        ):
            walk_expression(sentence, visitor, replacements)

    visit(rhasspynlu.number_range_transform, rules)
    slots = rhasspynlu.get_slot_replacements(intents, [folder / "slots", numbers.parent])
    visit(rhasspynlu.number_range_transform, slots)
    ranges = {
        f"$rhasspy/{file.name}": list(map(rhasspynlu.Sentence.parse, file.read_text().split()))
        for file in numbers.iterdir()
    }
    visit(in_words, replacements := rules | slots | ranges)
    return rhasspynlu.sentences_to_graph(sentences, replacements)


def _sample(graph: Any, chance: random.Random) -> str:
    node, words = next(node for node, data in graph.nodes(data=True) if data.get("start")), []
    while following := list(graph[node]):
        node = chance.choice(following)
        words.append(graph.nodes[node].get("word", ""))
    return " ".join(words)


def check(seed: int, folder: Path) -> tuple[int, list[str]]:
    chance = random.Random(seed)
    files = _Writer(chance).files()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    graph = _graph(folder, files)

    def oracle(sentence: str) -> set[str]:
        results = rhasspynlu.recognize(sentence, graph, fuzzy=False)
        return {
            described(each.intent.name, {slot.entity: slot.value for slot in each.entities})
            for each in results
        }

    sentences = [_sample(graph, chance) for _ in range(SAMPLES)]
    return disagreements(Learned(folder), oracle, sentences, chance, skipping=_OUR_OWN_NUMBERS)
