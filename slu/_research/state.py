"""The learners by name, and their state as versioned JSON."""

import json
from typing import Any

from slu._errors import SluError
from slu._research.bayes.learner import BayesLearner
from slu._research.bayes.settings import BayesSettings
from slu._research.learner import Learner
from slu._research.network.learner import ConstructionNetwork

DEFAULT_PASSES = {"network": 2, "word-order": 1, "bayes": 1}

_FORMAT = "slu online learner"
_VERSION = 2


def new_learner(name: str, seed: int) -> Learner:
    if not isinstance(name, str) or name not in DEFAULT_PASSES:
        raise SluError(f"unknown online learner {name!r}; they are {', '.join(DEFAULT_PASSES)}")
    if name == "network":
        return ConstructionNetwork()
    return BayesLearner(BayesSettings(word_order=name == "word-order"), seed)


def write_state(name: str, learner: Learner) -> str:
    """JSON writes a float so that it reads back exactly, which is why a resumed run cannot drift."""
    state = {"format": _FORMAT, "version": _VERSION, "learner": name, "state": learner.to_json()}
    return json.dumps(state, separators=(",", ":")) + "\n"


def read_state(text: str, place: str) -> tuple[str, Learner]:
    """The learner and its name. `place` is for messages."""
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SluError(f"{place}: is not a saved online learner: {error}") from error
    if not isinstance(saved, dict) or saved.get("format") != _FORMAT:
        raise SluError(f"{place}: is not a saved online learner")
    version, name = saved.get("version"), saved.get("learner")
    if type(version) is not int or version < 1:
        raise SluError(f"{place}: is damaged: its format version cannot be {version!r}")
    if version > _VERSION:
        raise SluError(f"{place}: has format version {version}, and this slu reads {_VERSION}; upgrade slu")
    kinds: dict[str, type[ConstructionNetwork | BayesLearner]] = {
        "network": ConstructionNetwork,
        "word-order": BayesLearner,
        "bayes": BayesLearner,
    }
    if not isinstance(name, str) or name not in kinds:
        raise SluError(f"{place}: holds an unknown online learner {name!r}; they are {', '.join(kinds)}")
    try:
        state = saved["state"]
        if version == 1 and name == "network":
            state = network_from_version_1(state)
        learner = kinds[name].from_json(state)
        learner.grammar()  # It visits nearly all of the state, so damage shows now and not in mid-run.
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise SluError(
            f"{place}: the learner's state is damaged ({type(error).__name__}: {error})"
        ) from error
    return name, learner


def network_from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    """The network reads every sentence as it did, and its general paths learn from here on.

    They had a mapping but no weights, and were never doubted, so each gets the most weight there is.
    No sentence with a path of its own was read by a general one, so all those paths are exceptions.
    """
    verbs = state["verbs"]
    wording = {number: unit for unit, number in state["sets"]["set_of"].items()}
    paths = [_general_path(path["form"], dict(path["slots"]), wording) for path in verbs["general"]]
    frames = [(path["form"], [path["mappings"][0]["frame"]]) for path in paths]
    return state | {
        "paths": state["paths"]
        | {"paths": [path | {"is_exception": True} for path in state["paths"]["paths"]]},
        "verbs": {
            "general": {"paths": paths, "network": _certain(frames)},
            "members": verbs["verbs"],
            "frames": verbs["network"],
        },
    }


def _general_path(form: list[Any], slots: dict[int, list[str]], wording: dict[int, str]) -> dict[str, Any]:
    frame = ("", *sorted(slot for filled in slots.values() for slot in filled))
    return {
        "form": form,
        "wording": [wording.get(node, str(node)) for node in form],
        "count": 1,
        "is_exception": False,
        "mappings": [{"frame": frame, "network": _certain(list(slots.items())), "unspoken": {}, "fits": 1}],
    }


def _certain(links: list[tuple[Any, list[Any]]]) -> dict[str, Any]:
    """An associative network in which each form has weight 1 with its meanings."""
    meanings = list(dict.fromkeys(meaning for _, linked in links for meaning in linked))
    return {
        "forms": [form for form, _ in links],
        "meanings": meanings,
        "weights": [[float(meaning in linked) for meaning in meanings] for _, linked in links],
    }
