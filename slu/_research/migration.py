"""A saved state of format version 1, in the shape of version 2."""

from typing import Any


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
