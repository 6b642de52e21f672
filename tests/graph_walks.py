"""Slow, obvious ways through a graph."""

from collections import defaultdict

from slu._decode.reading import read_path
from slu._grammar.graph import Step


class Walker:
    def __init__(self, graph):
        self.graph, self.leaving = graph, defaultdict(list)
        for arc in graph.arcs:
            self.leaving[arc.source].append(arc)

    def paths(self, letters=None, longest=99):
        """Every path of up to `longest` words, or those whose words spell `letters`."""
        waiting = [(self.graph.start, letters, 0, ())]
        while waiting:
            node, left, at, steps = waiting.pop()
            if node == self.graph.final and not left:
                yield steps
            for arc in self.leaving[node]:
                word, end = arc.word or "", at + (arc.word is not None)
                if end <= longest and (left is None or left.startswith(word)):
                    waiting.append(
                        (arc.target, left and left[len(word) :], end, (*steps, Step(arc, at, end)))
                    )

    def results(self, text):
        return [read_path(steps, 1.0) for steps in self.paths(text.replace(" ", ""))]

    def meanings(self, text):
        return {str(result.meaning) for result in self.results(text) if result.understood}

    def language(self, longest=99):
        """Each sentence with each of its meanings."""
        results = (read_path(steps, 1.0) for steps in self.paths(longest=longest))
        return {(result.text, result.meaning) for result in results}
