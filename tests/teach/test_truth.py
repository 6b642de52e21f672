"""After any sequence of edits, the served model obeys what the page shows, and nothing that was removed."""

import json
import random
import shutil
from contextlib import suppress

import pytest

import slu
from slu import Meaning
from slu._apps.console.state import imported_state, state_of
from slu._apps.teach import edits, take_edits, undoing

ROOMS = ["hall", "attic", "kitchen", "garage"]
VERBS = ["open", "close", "paint", "clean", "lock", "heat", "cool", "empty", "sweep", "search"]
IMPORT = b"[lamp]\nlight up the (hall | attic | kitchen){room}\n[hush]\nbe quiet please"
START = "[alarm]\nguard the (hall | garage){room}\n[dim]\ndim to (0..50){level}"
STEPS = 30


class Person:
    """Edits at random. Each command has its own verb, which is tried with every room and some numbers."""

    def __init__(self, teacher, path, rng):
        self.new_teacher, self.path, self.rng = teacher, path, rng
        self.teacher, self.verbs, self.names = teacher(path), list(VERBS), iter(range(1000))

    def step(self):
        rng, edit, state = self.rng, self.teacher.edit, state_of(self.teacher.service, None)
        cards, imports = state["commands"], imported_state(self.teacher.workbook)["commands"]
        command = rng.choice(cards + imports or [{"intent": "gone", "slots": []}])
        intent, room, name = command["intent"], rng.choice(ROOMS), f"name {next(self.names)}"
        detail = rng.choice(command["slots"] or [{"slot": "room", "choices": [{"key": "0"}]}])
        slot, key = detail["slot"], rng.choice(detail["choices"])["key"]
        change = rng.choice(state["changes"][:4] or [{"id": "0", "undone_by": None}])
        take = rng.choice(state["takes"] or [{"id": "none"}])["id"]
        numbers = {"from": rng.choice([0, 20]), "to": rng.choice([30, 80])}
        action, *arguments = rng.choice(
            [
                [self.add_typed, name, "the {room}", {"typed": ", ".join(rng.sample(ROOMS, 2))}],
                [self.add_typed, name, "at {level}", {"range": numbers}],
                [edit, edits.add_import, "more.ini", IMPORT],
                [edit, edits.remove_import, "more.ini"],
                [edit, edits.remove_command, intent],
                [edit, edits.remove_values, intent, slot, key],
                [edit, edits.remove_values, intent, slot, key],
                [
                    edit,
                    edits.add_values,
                    intent,
                    slot,
                    *([room] if slot != "level" else ["", numbers, False, key]),
                ],
                [edit, edits.rename, intent, name],
                [edit, undoing.put_back, intent],
                [edit, undoing.undo, change["undone_by"] or change["id"]],
                [edit, undoing.undo, change["undone_by"] or change["id"]],
                [edit, take_edits.remove_take, take],
                [self.teacher.correct, rng.choice(["good morning", "thanks a lot"]), Meaning(name)],
                [lambda: self.teacher.settle(afresh=True)],
                [self.restart],
                [self.edit_by_hand],
            ]
        )
        with suppress(slu.SluError):
            action(*arguments)

    def add_typed(self, name, rest, values):
        if self.verbs:
            self.teacher.edit(edits.add_command, name, f"{self.verbs.pop()} {rest}")
            self.teacher.edit(edits.add_values, name, rest.partition("{")[2][:-1], **values)

    def restart(self):
        self.teacher = self.new_teacher(self.path)

    def edit_by_hand(self):
        if self.teacher.holder.model:
            with (self.teacher.workbook.model / "refusals.txt").open("a") as file:
                file.write("never mind\n")
            self.teacher.holder.refresh()

    def shown(self):
        """What each sentence should mean, going by the page alone."""
        state, meanings = state_of(self.teacher.service, None), {}
        imports = [each for each in imported_state(self.teacher.workbook)["commands"] if not each["left_out"]]
        choices = {}
        for command in state["commands"] + imports:
            for detail in command["slots"]:
                choices.setdefault((command["intent"], detail["slot"]), []).extend(detail["choices"])
        sentences = [(each["intent"], text) for each in state["commands"] for text in each["sentences"]]
        known = {"lamp": "light up the {room}", "hush": "be quiet please"}
        sentences += [(each["intent"], known[each["intent"]]) for each in imports]
        for intent in (each["intent"] for each in state["commands"] if each["inherited"]):
            original = next(old for old in ("alarm", "dim") if self.renamed(old, state) == intent)
            sentences.append((intent, {"alarm": "guard the {room}", "dim": "dim to {level}"}[original]))
        for intent, text in sentences:
            for slot, value in self.fillings(text):
                own = choices.get((intent, slot), [])
                in_range = any(c["range"][0] <= value <= c["range"][1] for c in own if "range" in c)
                if not slot or in_range or json.dumps(value) in [c["key"] for c in own]:
                    meanings[text.format(room=value, level=value)] = Meaning(
                        intent, {slot: value} if slot else {}
                    )
        return meanings | {take["typed"]: Meaning(take["meanings"][0]["intent"]) for take in state["takes"]}

    @staticmethod
    def renamed(intent, state):
        for rename in state["renames"]:
            intent = rename.of(Meaning(intent)).intent
        return intent

    @staticmethod
    def fillings(text):
        if "{room}" in text:
            return [("room", room) for room in ROOMS]
        return [("level", level) for level in (10, 25, 40, 70)] if "{level}" in text else [(None, None)]

    def heard(self):
        texts = [
            f"{verb} {rest}"
            for verb in VERBS
            if verb not in self.verbs
            for rest in ("the {room}", "at {level}")
        ]
        texts += ["light up the {room}", "be quiet please", "guard the {room}", "dim to {level}"]
        texts += ["good morning", "thanks a lot"]
        said = (text.format(room=value, level=value) for text in texts for _, value in self.fillings(text))
        return {text: meaning for text in said if (meaning := self.teacher.hears(text))}


@pytest.fixture(scope="module")
def learned_elsewhere(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "start.ini").write_text(START)
    slu.learn(templates=[folder / "start.ini"], encoder="none").save(folder / "model")
    return folder / "model"


@pytest.mark.parametrize("seed", range(2))
def test_the_served_model_obeys_what_the_page_shows(seed, teacher, learned_elsewhere, tmp_path):
    if seed % 2:
        shutil.copytree(learned_elsewhere, tmp_path / "home")
    person = Person(teacher, tmp_path / "home", random.Random(seed))
    for _ in range(STEPS):
        person.step()
        allowed = person.teacher.workbook.allowed()
        if person.teacher.workbook.identity:  # A removal holds at once, before any learning.
            assert {meaning.intent for meaning in person.heard().values()} <= allowed.keys()
        person.teacher.settle()
        assert person.heard() == person.shown()
