"""The manual's links lead somewhere, its examples run, and its reference has the whole interface.

A page's `sh` and `python` blocks run in order, in a folder that holds the demo's clips and its model `home`.
A comment on the line before a block changes that: `<!-- not run -->` skips the block, `<!-- file: NAME -->`
saves it, and `<!-- output -->` says that the block before must have printed it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import slu
from slu._cli.app import app

ROOT = Path(__file__).parents[1]
MANUAL = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
PAGES = sorted({*MANUAL, *ROOT.glob("*.md"), *ROOT.glob("[!.]*/README.md")})
COMMANDS = get_command(app).commands
BLOCK = re.compile(r"^(?:<!-- (?P<note>[^\n]*?) -->\n)?```(?P<kind>\w*)\n(?P<text>.*?)^```", re.M | re.S)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


def blocks_of(page):
    return [block for block in BLOCK.finditer(page.read_text("utf-8")) if block["note"] != "not run"]


def is_code(block):
    return block["kind"] in ("sh", "python") and not block["note"]


@pytest.mark.parametrize("page", [page for page in MANUAL if any(map(is_code, blocks_of(page)))], ids=name_of)
def test_the_examples_run_and_print_what_the_page_says(
    page, demo_run, demo_corpus, tmp_path, monkeypatch, capsys
):
    shutil.copytree(demo_run[0], tmp_path / "home", copy_function=os.link)
    (tmp_path / "audio").symlink_to(demo_corpus)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names, printed = {}, ""
    for block in blocks_of(page):
        note, text = block["note"] or "", block["text"]
        if note.startswith("file: "):
            Path(note.removeprefix("file: ")).write_text(text, "utf-8")
        elif note == "output":
            assert without_figures(text) in without_figures(printed)
        elif is_code(block) and block["kind"] == "sh":
            printed = "".join(map(output_of, text.replace("\\\n", "").splitlines()))
        elif is_code(block):
            exec(text, names)
            printed = capsys.readouterr().out


def output_of(line):
    """`slu` runs in this process, which saves starting it forty times. The shell runs everything else."""
    piped = ""
    if line.startswith("slu "):
        command, _, rest = line.partition(" | ")
        run = CliRunner().invoke(app, shlex.split(command, comments=True)[1:])
        assert run.exit_code == 0, line + run.output
        line, piped = rest or "cat", run.stdout
    return subprocess.run(line, shell=True, input=piped, stdout=subprocess.PIPE, text=True, check=True).stdout


def without_figures(text):
    """Confidences, times and pronunciations differ a little from one kind of processor to another."""
    return " ".join(re.sub(r'\d+\.\d+|"phones": "[A-Z ]*"', "#", text).split())


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_just_the_options_of_a_command_each_with_a_default_and_an_example(name):
    heading = rf"^## (?:slu )?{name}\n(.*?)(?=^#|\Z)"
    [section] = [found for page in MANUAL for found in re.findall(heading, prose(page), re.M | re.S)]
    rows = [re.split(r"(?<!\\)\|", row)[1:-1] for row in re.findall(r"^\| `-.*", section, re.M)]
    real = flags_in(" ".join(f for each in COMMANDS[name].params for f in each.opts + each.secondary_opts))
    assert flags_in(" ".join(row[0] for row in rows)) == real
    assert [row[0] for row in rows if len(row) != 4 or not flags_in(row[0]) & flags_in(row[3])] == []


def test_the_reference_has_every_public_name():
    members = [name for kind in (slu.Model, slu.OnlineLearner) for name in vars(kind) if name[0] != "_"]
    assert {*slu.__all__, *members} <= set(re.findall(r"\w+", prose(ROOT / "docs/python.md")))
