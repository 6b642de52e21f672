"""`slu demo`."""

import json
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slu._cli import options
from slu._cli.console import counted, printable, say
from slu._cli.evaluate import describe_scores
from slu._meaning import Meaning
from slu._resources import resource_folder

if TYPE_CHECKING:
    from slu._result import Result


def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="MODEL", help="Keep the model in this folder.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Learn a small smart home from the bundled recordings, then parse sentences it has not heard."""
    from slu._apps.evaluation.evaluate import gold_meanings, parse_examples
    from slu._apps.evaluation.scores import score
    from slu._apps.learning import learn
    from slu._corpus.reading import read_examples
    from slu._model.storage import changing
    from slu._progress import showing_progress

    corpus = resource_folder("audio")
    training, test = read_examples(corpus / "train.jsonl"), read_examples(corpus / "test.jsonl")
    say(f"Learning from {counted(len(training), 'clip')} of synthetic speech, with no transcripts.")
    say("Each comes only with what it might have meant, such as:")
    context = next(example.meanings for example in training if len(example.meanings) > 1)
    say("    " + "  or  ".join(map(str, context)))

    started = time.perf_counter()
    with changing(output, force=False) if output else nullcontext(), showing_progress():
        model = learn(training, jobs=jobs)
        if output:
            model.save(output)
    say(f"\nLearned {', '.join(model.intents)} in {time.perf_counter() - started:.0f} s.")
    say(f"Parsing {counted(len(test), 'sentence')} that it has not heard.\n")
    with showing_progress():
        results = parse_examples(model, test, jobs=jobs)

    golds = gold_meanings(test)
    _print_parses(_sentences(corpus / "test.jsonl"), golds, results)
    print(f"\n{describe_scores(score(golds, results))}", flush=True)
    if output is None:
        say("\nTo keep the model, read its grammar and parse with it: slu demo -o MODEL")
    else:
        say(f"\nThe grammar is in {output / 'grammar.jsgf'}. Next: slu parse {output} {corpus / 'test'}")


def _sentences(manifest: Path) -> list[str]:
    """What the test clips say, which only people are shown."""
    return [json.loads(line)["sentence"] for line in manifest.read_text(encoding="utf-8").splitlines()]


def _print_parses(
    sentences: Sequence[str], golds: Sequence[Meaning | None], results: Sequence["Result"]
) -> None:
    width = max(map(len, sentences))
    print(f"{'Said':<{width}}  Understood as")
    for sentence, gold, result in zip(sentences, golds, results, strict=True):
        verdict = "" if result.meaning == gold else "  (wrong)"
        print(printable(f"{sentence:<{width}}  {result.meaning or 'no command'}{verdict}"))
