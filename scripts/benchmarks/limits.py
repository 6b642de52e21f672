"""The limits that the gate holds each figure to: on a part of the training data, and on the test split.

A limit leaves room for a few more errors than are expected, so that chance does not fail a sound change.
"""

_NONE = (0.0, 0.0)
_A_CLIP_OR_TWO = (2.0, 2.0)

LIMITS: dict[str, dict[str, tuple[float, float]]] = {
    "barista": {
        "exact": (96.5, 98.0),
        "wrong": (1.0, 1.0),
        "kitchen": (92.0, 97.0),
        "babble": (83.0, 90.0),
        "talk accepted": _NONE,
        "listening, an hour": _NONE,
    },
    "ambiguous": {"exact": (95.0, 97.0), "wrong": _A_CLIP_OR_TWO},
    "100-clips": {"exact": (94.0, 96.5), "wrong": _A_CLIP_OR_TWO},
    "50-clips": {"exact": (82.0, 85.0), "wrong": (4.5, 4.5)},
    "untaught-values": {
        "another value accepted": (20.0, 20.0),
        "the other clips": (96.0, 98.0),
        "once typed": (92.0, 94.0),
    },
    "no-encoder": {
        "exact": (91.0, 96.5),
        "wrong": (4.5, 2.0),
        "kitchen": (80.0, 91.5),
        "talk accepted": (1.0, 1.0),
    },
    "template": {"exact": (96.0, 96.0), "wrong": _A_CLIP_OR_TWO, "talk accepted": (1.0, 1.0)},
    "numbers": {"from a template": (95.0, 95.0), "with recordings": (94.0, 95.0)},
    "arabic": {"exact": (89.0, 94.5), "wrong": (2.0, 1.0), "its own takes": (99.5, 99.5)},
    "one-speaker": {"exact": (92.5, 97.0), "wrong": (2.5, 1.0), "its own takes": (100.0, 100.0)},
    "untaught-words": {
        "accepted": (15.0, 14.0),
        "the taught": (88.0, 95.0),
        "all, after an update": (88.0, 94.5),
    },
    "another-take": {"after": (87.5, 87.0)},
    "spelled": {"exact": (90.0, 88.0), "wrong": (7.0, 7.0), "its own takes": (95.0, 96.5)},
    "six-words": {"exact": (78.0, 77.0), "wrong": (15.0, 13.0)},
    "strung-words": {"exact": (92.0, 92.0), "wrong": (4.0, 4.0)},
    "paused": {"exact": (95.0, 97.0), "wrong": _A_CLIP_OR_TWO, "its own takes": (100.0, 100.0)},
    "unrecorded-numbers": {"exact": (88.0, 88.0), "wrong": (5.0, 5.0)},
    "mandarin": {"exact": (90.0, 97.0), "wrong": _A_CLIP_OR_TWO, "untaught accepted": (26.0, 15.0)},
    "demo": {"exact": (97.0, 97.0), "wrong": _NONE, "no command accepted": _NONE},
}
