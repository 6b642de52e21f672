"""Telling the user which parts of the templates are not in the grammar."""

import logging
from collections.abc import Collection

from slu._templates.library import Templates
from slu._templates.resolved import Resolved

_log = logging.getLogger("slu")


def warn_of_omissions(
    new: Templates, resolved: Resolved, keys: Collection[str], intents: Collection[str]
) -> None:
    """`keys` and `intents` are what reached the grammar. An update warns only about its `new` templates."""
    for source in new.sources:
        if source.is_import:  # The import has given its own report.
            ranges = [group for group in resolved.groups.values() if group.numbers and group.source is source]
            if len(ranges) > 1 and not any(group.key in keys for group in ranges):
                _log.warning("%s: left out every sentence with a number", source.name)
            continue
        for message in dict.fromkeys(
            each.message for each in resolved.omissions if each.source in (source, None)
        ):
            _log.warning("%s%s", message, "" if ": left out " in message else "; this is left out")
        for intent in dict.fromkeys(block.intent for block in source.blocks):
            if intent is not None and intent not in intents:
                _log.warning("%s: left out the intent %r, which has no usable sentence", source.name, intent)
        for name, values in source.lists.items() if not source.blocks else ():
            if (groups := resolved.lists[name]) and not any(group.key in keys for group in groups):
                _log.warning("%s: left out the list %r, which no sentence or slot takes", values.place, name)


def why_nothing_is_left(templates: Templates, resolved: Resolved) -> str:
    if resolved.omissions:
        first = resolved.omissions[0].message.replace(": left out what needs ", ": needs ")
        return f"{first}; no other sentence is left to learn"
    names = ", ".join(source.name for source in templates.sources) or "the templates"
    return f"{names}: no sentence to learn; give a file of sentences, or examples, as well"
