"""Random grammars: the graph, the written file and two other JSGF readers must agree on the sentences."""

import math
import random
from collections import defaultdict
from itertools import product

import jsgf
import pocketsphinx
import pytest
from written_models import HOME, grammar_of

from slu._decode.sphinx_search import build_fsg
from slu._grammar.compiler import compile_grammar, restrict
from slu._grammar.graph import CloseSlots
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._grammar.paths import intents_of, words_of
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Grammar,
    IntentTag,
    Option,
    Reference,
    Repeat,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)

LONGEST = 4
SENTENCES = [words for length in range(LONGEST + 1) for words in product("ab", repeat=length)]


def random_expression(rng, depth, rules):
    def inner():
        return random_expression(rng, depth - 1, rules)

    match rng.randrange(3 if depth == 0 else 9):
        case 0 | 1:
            return Word(rng.choice("ab"))
        case 2:
            return rng.choice([NULL, *map(Reference, rules)])
        case 3 | 4:
            return Sequence(tuple(inner() for _ in range(rng.randint(1, 3))))
        case 5:
            weights = tuple(rng.choice([1, 3, 0.25, 2e-5, 1e6]) for _ in range(rng.randint(1, 3)))
            return Alternatives(tuple(inner() for _ in weights), weights)
        case 6:
            return Option(inner())
        case 7:
            return Repeat(inner(), at_least_once=rng.random() < 0.5)
    return Tagged(inner(), (IntentTag("go"),))


def random_grammar(seed):
    rng = random.Random(seed)
    part = random_expression(rng, 2, [])
    return Grammar(
        {"top": Tagged(random_expression(rng, 3, ["part"]), (IntentTag("go"),)), "part": part}, "top"
    )


def best_of(pairs):
    best = {}
    for words, weight in pairs:
        if len(words) <= LONGEST:
            best[words] = max(weight, best.get(words, -math.inf))
    return best


def joined(firsts, seconds):
    return best_of((a + b, x + y) for a, x in firsts.items() for b, y in seconds.items())


def tree_sentences(expression, rules):
    """The slow twin of the compiler: each short sentence with the weight of its best derivation."""
    half = math.log(0.5)
    match expression:
        case Word(spelling):
            return {(spelling,): 0.0}
        case Reference(rule):
            return tree_sentences(rules[rule], rules)
        case Tagged(item):
            return tree_sentences(item, rules)
        case Option(item):
            return tree_sentences(Alternatives((item, NULL), (1, 1)), rules)
        case Sequence(items):
            found = {(): 0.0}
            for item in items:
                found = joined(found, tree_sentences(item, rules))
            return found
        case Alternatives(items, weights):
            return best_of(
                (words, weight + math.log(share / sum(weights)))
                for item, share in zip(items, weights, strict=True)
                for words, weight in tree_sentences(item, rules).items()
            )
        case Repeat(item, at_least_once):
            once = tree_sentences(item, rules)
            found = joined(once if at_least_once and () not in once else {(): 0.0}, {(): half})
            for _ in range(LONGEST):
                found = best_of([*found.items(), *joined(found, joined(once, {(): half})).items()])
            return found


def graph_sentences(graph):
    at = defaultdict(dict, {graph.start: {(): 0.0}})
    for _ in range(LONGEST + 1):
        for arc in graph.arcs:
            longer = joined(at[arc.source], {(arc.word,) if arc.word else (): arc.weight})
            at[arc.target] = best_of([*at[arc.target].items(), *longer.items()])
    return at[graph.final]


@pytest.mark.parametrize("seed", range(60))
def test_graph_and_file_keep_the_sentences_and_weights_of_the_tree(seed):
    grammar = random_grammar(seed)
    expected = pytest.approx(tree_sentences(grammar.rules["top"], grammar.rules), abs=1e-4)
    graph = compile_grammar(grammar)
    assert all(arc.source < arc.target for arc in graph.arcs if arc.word is None)
    assert graph_sentences(graph) == expected
    assert graph_sentences(compile_grammar(read_jsgf(write_jsgf(grammar), "g"))) == expected


@pytest.mark.parametrize("seed", range(60))
def test_pocketsphinx_accepts_the_same_sentences_from_the_file_and_from_the_graph(seed, tmp_path):
    grammar = random_grammar(seed)
    (tmp_path / "g.jsgf").write_text(write_jsgf(grammar))
    logmath = pocketsphinx.LogMath()
    from_file = pocketsphinx.FsgModel.jsgf_read_file(str(tmp_path / "g.jsgf"), logmath, 1.0)
    from_graph = build_fsg(compile_grammar(grammar), {"a": "a", "b": "b"}, logmath, 6.5)
    expected = set(tree_sentences(grammar.rules["top"], grammar.rules)) - {()}
    for fsg in (from_file, from_graph):
        assert {words for words in SENTENCES[1:] if fsg.accept(" ".join(words))} == expected


def from_pyjsgf(expansion):
    items = tuple(map(from_pyjsgf, expansion.children))
    match expansion:
        case jsgf.NullRef():
            return NULL
        case jsgf.NamedRuleRef():
            return Reference(expansion.name)
        case jsgf.Literal():
            return Sequence(tuple(map(Word, expansion.text.split())))
        case jsgf.AlternativeSet():
            return Alternatives(items, (1,) * len(items))
        case jsgf.OptionalGrouping():
            return Option(*items)
        case jsgf.Repeat():
            return Repeat(*items, at_least_once=not isinstance(expansion, jsgf.KleeneStar))
    return Sequence(items)


@pytest.mark.parametrize("seed", range(60))
def test_pyjsgf_reads_the_same_sentences(seed):
    grammar = random_grammar(seed)
    theirs = jsgf.parse_grammar_string(write_jsgf(grammar))
    rules = {rule.name: from_pyjsgf(rule.expansion) for rule in theirs.rules}
    assert set(tree_sentences(rules["top"], rules)) == set(
        tree_sentences(grammar.rules["top"], grammar.rules)
    )


def vocabulary(size):
    values = tuple(Tagged(Word(f"w{number}"), (ValueTag(number),)) for number in range(size))
    top = Tagged(Reference("value"), (SlotTag("number"), IntentTag("go")))
    return Grammar({"top": top, "value": Alternatives(values, tuple(range(1, size + 1)))}, "top")


def test_pyjsgf_reads_more_alternatives_than_it_could_in_one_list():
    rules = jsgf.parse_grammar_string(write_jsgf(vocabulary(130))).rules
    assert len(tree_sentences(from_pyjsgf(rules[1].expansion), {})) == 130


def test_five_thousand_morphemes_come_back_as_one_list_and_leave_one_node():
    grammar = read_jsgf(write_jsgf(vocabulary(5000)), "g")
    assert grammar == vocabulary(5000)
    graph = compile_grammar(grammar)
    spoken = [arc for arc in graph.arcs if arc.word]
    assert len(graph.arcs) == 5001
    assert len({arc.source for arc in spoken}) == 1
    assert spoken[7].events[0] == CloseSlots(7)
    assert sum(math.exp(arc.weight) for arc in spoken) == pytest.approx(1)


@pytest.mark.parametrize("rules", ["<x> = a <x> | a;", "<x> = a [<x>];", "<x> = a <y>; <y> = <x> | <NULL>;"])
def test_right_recursion_is_a_loop(rules):
    graph = compile_grammar(grammar_of("public <top> = (<x> | b) b {intent-go};" + rules))
    assert {"".join(words) for words in graph_sentences(graph)} == {"bb", "ab", "aab", "aaab"}


def test_restricting_removes_every_arc_of_the_other_intents():
    graph = restrict(compile_grammar(grammar_of(HOME)), {"off"})
    assert intents_of(graph) == {"off"}
    assert words_of(graph).isdisjoint({"on", "set", "forty"})
    assert restrict(graph, set()).arcs == ()
