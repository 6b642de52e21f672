"""The lexicon and the word order as a grammar and as a picture."""

from collections import Counter
from itertools import pairwise

from slu._grammar.tree import Expression, Grammar, Option, Repeat, Sequence, Word
from slu._research import dot
from slu._research.bayes.memory import Memory
from slu._research.bayes.order import ACTION, START, Role, slot_of
from slu._research.bayes.parsing import frame_roles, likely_orders, needs_action_word
from slu._research.referents import Frame, Referent, intent_referent, is_value
from slu._research.rules import Rules, Weighted, filling, morpheme, one_of, spelled

MOST_ORDERS = 6
MOST_FRAMES = 8
"""An intent with more sets of slots, or more likely orders of one, is written as one free-order group."""
LIKELY_ORDER = 0.05
"""As a share of the best order's chance."""
CARRIERS_A_GAP = 6
"""The parser passes over rarer ones as extra words."""


def bayes_grammar(memory: Memory) -> Grammar | None:
    """Each frame's roles in their likely orders, with the commonest carriers between them."""
    writer = _Writer(memory)
    by_intent: dict[str, Weighted] = {}
    for intent in dict.fromkeys(frame[0] for frame in memory.frames):
        frames = {frame: count for frame, count in memory.frames.items() if frame[0] == intent}
        constructions = [
            found for frame, count in frames.items() for found in writer.constructions(frame, count)
        ]
        if len(frames) > MOST_FRAMES or any(isinstance(item, Repeat) for item, _ in constructions):
            slots = sorted({slot for frame in frames for slot in frame[1:]})
            constructions = writer.constructions((intent, *slots), sum(frames.values()), free=True)
        if constructions:
            by_intent[intent] = constructions
    return writer.rules.grammar(by_intent)


class _Writer:
    def __init__(self, memory: Memory) -> None:
        self.rules = Rules()
        self._memory = memory
        values = filter(is_value, memory.lexicon.by_referent)
        self._value_words = {word for referent in values for word in _names(memory, referent)}
        self._slots = {
            role: filling(self.rules.add(slot_of(role), one_of(morphemes)), [slot_of(role)])
            for role in memory.holders
            if role != ACTION and (morphemes := _morphemes(memory, role))
        }

    def constructions(self, frame: Frame, count: int, *, free: bool = False) -> Weighted:
        memory, intent = self._memory, frame[0]
        parts = {role: self._slots[role] for role in frame_roles(frame) if role in self._slots}
        verbs = _names(memory, intent_referent(intent))
        optional = not needs_action_word(memory) and len(frame) > 1
        if (len(parts) < len(frame) - 1 and not free) or not (verbs or (optional and parts)):
            return []
        if verbs:
            action = one_of([(Word(word), round(strength, 4)) for word, strength in verbs.items()])
            parts[ACTION] = Option(action) if optional else action

        orders = likely_orders(memory, list(parts))
        orders = [(order, chance) for order, chance in orders if chance >= LIKELY_ORDER * orders[0][1]]
        if free or len(orders) > MOST_ORDERS:
            return [(self._free_order(intent, parts), count)]
        total = sum(chance for _, chance in orders)
        return [
            (self._ordered(intent, order, parts), round(count * chance / total, 4))
            for order, chance in orders
        ]

    def _ordered(self, intent: str, order: tuple[Role, ...], parts: dict[Role, Expression]) -> Expression:
        items: list[Expression] = []
        for before, after in pairwise([START, *order, START]):
            phrases = self._memory.carriers.get((intent, before, after), Counter())
            if choices := self._carriers(phrases, CARRIERS_A_GAP):
                items.append(Option(one_of(choices)))
            if after != START:
                items.append(parts[after])
        return Sequence(tuple(items))

    def _free_order(self, intent: str, parts: dict[Role, Expression]) -> Expression:
        gaps = [phrases for gap, phrases in self._memory.carriers.items() if gap[0] == intent]
        carriers = self._carriers(sum(gaps, Counter[str]()), CARRIERS_A_GAP * len(parts))
        items = [item.item if isinstance(item, Option) else item for item in parts.values()]
        items += [one_of(carriers)] if carriers else []
        return Repeat(one_of([(item, 1.0) for item in items]), at_least_once=True)

    def _carriers(self, phrases: Counter[str], most: int) -> Weighted:
        """Without any that holds a value's word: a shorter frame could then swallow a longer one."""
        return [
            (spelled(phrase), count)
            for phrase, count in phrases.most_common(most + 1)
            if phrase and self._value_words.isdisjoint(phrase.split(" "))
        ]


def _names(memory: Memory, referent: Referent) -> dict[str, float]:
    """Only reliable links: the parser takes any word of a rule at face value, however low its weight."""
    strengths = memory.lexicon.words(referent)
    return {word: strengths[word] for word in strengths if memory.lexicon.is_reliable(word, referent)}


def _morphemes(memory: Memory, role: Role) -> Weighted:
    return [
        (morpheme(word, referent), float(f"{count * strength:.3g}"))
        for referent, count in memory.holders[role].items()
        for word, strength in _names(memory, referent).items()
    ]


def draw_memory(memory: Memory) -> str:
    """The lexicon's links with their strengths, and M-WO's likelier transitions."""
    links = []
    for referent in sorted(memory.lexicon.by_referent):
        links.append(dot.node(referent, dot.referent_label(referent)))
        for word, strength in memory.lexicon.words(referent).items():
            links += [dot.node(word, word, shape="box"), dot.edge(word, referent, label=f"{strength:.2f}")]
    roles = list(memory.order.counts) if memory.settings.word_order else []
    order = [dot.node(f"role {role}", slot_of(role)) for role in roles]
    order += [
        dot.edge(f"role {before}", f"role {after}", label=f"{chance:.2f}")
        for before in roles
        for after in roles
        if after != START and (chance := memory.order.chance(before, after)) > 1 / (len(roles) - 1)
    ]
    return dot.digraph([*dot.cluster("lexicon", links), *(dot.cluster("word order", order) if order else [])])
