"""The one entry point: `python scripts COMMAND ...`. README.md in this folder says what each command does."""

import importlib
import sys

from slu import SluError

COMMANDS = {
    "gate": "benchmarks.gate",
    "decoders": "benchmarks.decoders",
    "words": "benchmarks.words",
    "live": "benchmarks.live",
    "service": "benchmarks.service",
    "console": "benchmarks.console",
    "templates": "benchmarks.templates",
    "typed": "benchmarks.typed",
    "scaling": "benchmarks.scaling",
    "enhancement": "benchmarks.enhancement",
    "chapter5": "chapter5.experiments",
    "online": "online.figures",
    "check-home-assistant": "checks.home_assistant",
    "check-formats": "checks.formats",
    "check-browsers": "checks.browsers",
    "check-encoder": "checks.encoder",
    "check-word-model": "checks.word_model",
    "check-wheels": "checks.wheels",
    "train-base": "base.train",
    "calibrate": "making.calibration",
    "calibrate-words": "making.word_confidence",
    "make-demo": "making.demo",
    "make-letter-rules": "making.letter_rules",
    "make-language-table": "making.language_table",
    "make-test-clips": "making.test_clips",
    "induce-grammar": "making.grammar",
}
"""The module whose `main` runs each command. Only that one is imported, since many need further packages."""


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name not in COMMANDS:
        sys.exit(f"Usage: python scripts COMMAND [--help]\n\nCommands: {', '.join(COMMANDS)}")
    sys.argv[:2] = [f"scripts {name}"]
    try:
        sys.exit(importlib.import_module(COMMANDS[name]).main())
    except SluError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
