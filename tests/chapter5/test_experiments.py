import json
import subprocess
import sys
from pathlib import Path

from chapter5.corpus import Fold, spoken_words
from chapter5.recognisers import without_weights

from slu._grammar.tree import Alternatives, Grammar, Option, Word

SCRIPTS = Path(__file__).parents[2] / "scripts"


def write_corpus(folder):
    for part in range(1, 5):
        comments = [(f"red{n} kicks", f"kick(red{n})") for n in range(2, 6)]
        comments += [
            (f"red{n} passes to red{n % 4 + 2}", f"pass(red{n}, red{n % 4 + 2})") for n in range(2, 6)
        ]
        lines = "".join(
            json.dumps({"text": text, "meanings": [meaning]}) + "\n" for text, meaning in comments
        )
        (folder / f"part{part}.jsonl").write_text(lines)
        (folder / f"part{part}-gold.jsonl").write_text(lines)


def test_comments_are_normalised_as_they_are_spoken():
    assert " ".join(spoken_words("Purple11 's pass to pink7 .")) == "purple eleven's pass to pink seven"


def test_a_fold_trains_on_the_other_parts_and_its_samples_nest(tmp_path):
    write_corpus(tmp_path)
    assert len(Fold(2).training(tmp_path)) == 24
    assert not any("part2" in example.source for example in Fold(2).training(tmp_path))
    assert len(Fold(2, lessons=3).training(tmp_path)) == 9
    assert set(Fold(2, 3).test(tmp_path)) < set(Fold(2, 5).test(tmp_path)) < set(Fold(2).test(tmp_path))


def test_weights_are_levelled_at_any_depth():
    def grammar(*weights):
        return Grammar({"a": Option(Alternatives((Word("x"), Word("y")), weights))}, "a")

    assert without_weights(grammar(9.0, 2.0)) == grammar(1.0, 1.0)


def test_the_command_fills_in_only_what_it_measured(tmp_path):
    write_corpus(tmp_path)
    page = tmp_path / "page.md"
    earlier = "<!-- rounds -->\n| an earlier table |\n<!-- end -->\n"
    page.write_text(f"Prose.\n<!-- text -->\n<!-- end -->\n{earlier}")
    options = ["--only", "text/complete", "--folds", "2", "--sample", "5"]
    places = ["--cache", tmp_path, "--page", page]
    subprocess.run([sys.executable, SCRIPTS, "chapter5", tmp_path, *options, *places], check=True)
    written = page.read_text()
    assert written.startswith("Prose.") and written.endswith(earlier)
    assert "| Complete | 100.0 | 83.5 |" in written and "Partial" not in written
    assert "fold 2, a sample of 5 comments" in written
