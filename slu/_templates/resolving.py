"""Joining the sources of templates: looking up their rules and lists, and applying their contexts."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from slu._errors import SluError
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Expression, Option, Reference, SlotTag, Tagged
from slu._grammar.walking import walk
from slu._templates.library import Block, Source, Template, Templates
from slu._templates.lookup import ListTable, RuleTable, Scope, needing
from slu._templates.paths import LastTagWins, is_allowed, through_context
from slu._templates.patterns import CAPTURE, NO_SLOT, choice, constant, list_use, sequence
from slu._templates.resolved import SATELLITE_CONTEXT, Group, Omission, Resolved, Sentence, label_of, rule_key


def resolve(templates: Templates, recorded_slots: Collection[str] | None) -> Resolved:
    """`recorded_slots` are those for which recordings may give further values; None stands for any."""
    return _Resolver(templates, recorded_slots).run()


def _copied(group: Group, block: Block) -> list[Expression]:
    return [constant(slot, group.context[key]) for key, slot in block.copies.items() if key in group.context]


class _Resolver:
    def __init__(self, templates: Templates, recorded_slots: Collection[str] | None) -> None:
        self._templates, self._recorded_slots = templates, recorded_slots
        self._resolved = Resolved(templates)
        self._table = RuleTable(self._resolved.rules, self._resolved.places)
        self._lists = ListTable(templates, self._table, self._resolved)
        parts = (part for template in templates.all_templates() for part in walk(template.pattern))
        self._used = {use[0] for use in map(list_use, parts) if use}
        shared = [group for name in self._lists.parts for group in self._lists.groups(name)]
        local = (
            entry
            for source in templates.sources
            for block in source.blocks
            for values in block.lists.values()
            for entry in values.entries
        )
        self._context_keys = {key for group in shared for key in group.context}
        self._context_keys |= {key for entry in local for key in entry.context}

    def run(self) -> Resolved:
        for source in self._templates.sources:
            self._resolved.omissions += (Omission(source, problem) for problem in source.problems)
            rules = self._templates.rules_for(source)
            for block in source.blocks:
                self._add_block(source, block, ChainMap(dict(block.rules), rules))
        return self._resolved

    def _add_block(self, source: Source, block: Block, rules: Mapping[str, Template]) -> None:
        omit = partial(self._omit, source, block)
        scope = Scope(self._table, source, rules, partial(self._filled, source, block), omit)
        last_tag_wins = LastTagWins(rules, partial(self._slot_of, block))
        for sentence in block.sentences:
            try:
                # Looking the rules up first refuses those that lead back to themselves or nest too deeply.
                pattern = scope.resolve(sentence.pattern, sentence.place)
                if (
                    not source.may_recur
                    and (once := last_tag_wins.rewritten(sentence)) is not sentence.pattern
                ):
                    pattern = scope.resolve(once, sentence.place)
                if pattern := self._sentence(pattern, block):
                    self._table.measure(pattern, sentence.place)
                    found = Sentence(pattern, sentence, source)
                    self._resolved.sentences.setdefault(block.intent, []).append(found)
            except SluError as error:
                omit(str(error))

    def _omit(self, source: Source, block: Block, message: str) -> None:
        self._resolved.omissions.append(Omission(source, message, block.intent))

    def _sentence(self, pattern: Expression | None, block: Block) -> Expression | None:
        slots = dict(block.slots)
        for key, values in block.requires.items():
            through = pattern and through_context(pattern, key, self._resolved)
            if through or (key in self._context_keys and (values or key != SATELLITE_CONTEXT)):
                pattern = through
            elif key in block.copies:  # Only the listener knows it, as a satellite knows its area.
                slots.setdefault(block.copies[key], values[0] if len(values) == 1 else None)
        return pattern and sequence([pattern, *(constant(slot, slots[slot]) for slot in sorted(slots))])

    def _filled(self, source: Source, block: Block, tagged: Tagged, place: str) -> Expression | None:
        if not (use := list_use(tagged)):
            return self._extended(tagged)
        name, slot = use[0], self._slot_of(block, *use)
        if name in block.lists:
            values, name = (
                block.lists[name],
                rule_key(name, block.intent, source.name, source.blocks.index(block)),
            )
            self._lists.parts[name] = [(values, source)]
        groups = self._lists.groups(name)
        if slot == NO_SLOT:
            groups = list(map(self._without_values, groups))
        elif slot != name:
            groups = groups + self._unused_list(slot)
        language = self._templates.language_of(source)
        if any(group.numbers and self._resolved.language_of(group) == language for group in groups):
            groups = [
                each for each in groups if not each.numbers or self._resolved.language_of(each) == language
            ]
        is_plain = slot != NO_SLOT and not any(
            group.context or group.numbers or group.is_wildcard for group in groups
        )
        if not (groups := groups + (self._recorded(slot) if is_plain else [])):
            self._omit(source, block, needing(place, self._lists.lack(name)))
        by_copies: dict[str, list[Group]] = {}
        for group in (group for group in groups if is_allowed(group, block)):
            by_copies.setdefault(repr(_copied(group, block)), []).append(group)
        ways = []
        for copies, alike in by_copies.items():
            wanted = [str(value) for values in block.requires.values() for value in values]
            is_all = len(alike) == len(groups)
            label = " ".join(["any", label_of(name), *(() if is_all else wanted[:3])])
            key = rule_key(label, name, slot, *(() if is_all else (block.requires, block.excludes, copies)))
            filled = self._any_of(
                alike, slot, key if language == self._templates.language_of(None) else rule_key(key, language)
            )
            filled = filled if slot == NO_SLOT else Tagged(filled, (SlotTag(slot),))
            ways.append(sequence([filled, *_copied(alike[0], block)]))
        return choice(ways) if ways else None

    def _slot_of(self, block: Block, name: str, slot: str) -> str:
        """A capture of listed values fills no slot. hassil gives a captured number or free text as usual."""
        if not slot.startswith(CAPTURE):
            return slot
        parts = (
            [block.lists[name]] if name in block.lists else [v for v, _ in self._lists.parts.get(name, ())]
        )
        return slot.removeprefix(CAPTURE) if any(v.ranges or v.is_wildcard for v in parts) else NO_SLOT

    def _without_values(self, group: Group) -> Group:
        key = rule_key(f"{label_of(group.key)} words", group.key)
        return self._resolved.groups.setdefault(key, replace(group, key=key, fills_slot=False))

    def _extended(self, tagged: Tagged) -> Expression:
        """Add the list of the same name to a slot whose values a JSGF file tags itself."""
        tags = read_tags(tagged.tags)
        if len(tags.slots) != 1 or tags.sums or not (groups := self._unused_list(tags.slots[0])):
            return tagged
        more = self._any_of(groups, tags.slots[0], rule_key(f"more {tags.slots[0]}"))
        if isinstance(tagged.item, Option):
            return Tagged(Option(choice([tagged.item.item, more])), tagged.tags)
        return Tagged(choice([tagged.item, more]), tagged.tags)

    def _unused_list(self, slot: str) -> list[Group]:
        return [] if slot in self._used or slot not in self._lists.parts else self._lists.groups(slot)

    def _recorded(self, slot: str) -> list[Group]:
        if self._recorded_slots is not None and slot not in self._recorded_slots:
            return []
        key = rule_key(f"{slot} recorded", "recorded")
        self._resolved.recorded[slot] = self._resolved.groups.setdefault(key, Group(key, ""))
        return [self._resolved.recorded[slot]]

    def _any_of(self, groups: list[Group], slot: str, key: str) -> Expression:
        self._resolved.fillers.setdefault(slot, {}).update((group.key, group) for group in groups)
        body = choice([Reference(group.key) for group in groups], [group.weight for group in groups])
        if isinstance(body, Reference):
            return body
        self._resolved.rules[key] = body
        return Reference(key)
