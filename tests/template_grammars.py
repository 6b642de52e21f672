"""Grammars from templates, each of which has been saved and loaded as a model's is."""

from functools import cached_property

from graph_walks import Walker
from written_models import grammar_of

from slu import SluError
from slu._grammar.compiler import compile_grammar
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._grammar.names import tokenise
from slu._templates.applying import apply_templates, merge_learned
from slu._templates.library import Templates
from slu._templates.sentences import sentence_for


class Built:
    def __init__(self, templates=None, grammar=None, stored=None):
        made, self.stored = apply_templates(grammar, templates or Templates(), stored)
        self.text = write_jsgf(made)
        try:
            self.grammar = read_jsgf(self.text, "grammar.jsgf")
        except SluError as error:
            raise AssertionError(self.text) from error

    @cached_property
    def walker(self):
        return Walker(compile_grammar(self.grammar))

    def updated(self, templates=None, grammar=None):
        return Built(templates, grammar or self.grammar, self.stored)

    def taught(self, rules):
        return self.updated(grammar=merge_learned(self.grammar, grammar_of(rules), self.stored))

    def edited(self, old, new):
        assert old in self.text
        return self.updated(grammar=read_jsgf(self.text.replace(old, new), "grammar.jsgf"))

    def meanings(self, text):
        return {result.meaning for result in self.walker.results(" ".join(tokenise(text)))}

    def sentence(self, meaning, said="", home=None):
        return sentence_for(meaning, self.stored, said, home)
