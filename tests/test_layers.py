"""Imports run one way."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import slu

LAYERS = [
    {"_cli"},
    {"_apps"},
    {"_research"},
    {"_learn"},
    {"_model"},
    {"_templates"},
    {"_decode"},
    {"_language", "_acoustics"},
    {"_grammar"},
    {"_corpus", "_audio", "_workers"},
]
APPS = [
    {"console"},
    {"service", "teach", "report"},
    {"evaluation", "live", "actions", "home_assistant"},
    {"batch", "learning"},
]
ROOT = Path(slu.__file__).parent


@cache
def imports_by_module():
    """Late imports count too, and so do those that are only for the type checker."""
    files = {
        file.relative_to(ROOT).with_suffix("").as_posix().removesuffix("/__init__").replace("/", "."): file
        for file in ROOT.rglob("*.py")
    }
    del files["__init__"], files["__main__"]
    found = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = [prefix + alias.name for alias in node.names]
                own = [name.removeprefix("slu.") for name in names if name.startswith("slu.")]
                found[module] |= {name if name in files else name.rpartition(".")[0] for name in own} - {""}
    return found


def imports_by_child(prefix):
    """Between the packages and modules that lie directly under `prefix`."""
    found = {}
    for module, imported in imports_by_module().items():
        if module.startswith(prefix):
            own, *others = (
                n.removeprefix(prefix).split(".")[0] for n in [module, *imported] if n.startswith(prefix)
            )
            found.setdefault(own, set()).update(set(others) - {own})
    return found


@pytest.mark.parametrize(("prefix", "layers"), [("", LAYERS), ("_apps.", APPS)])
def test_no_package_imports_a_higher_one_or_in_a_circle(prefix, layers):
    """Modules that no layer lists are the lowest."""
    heights = {name: len(layers) - depth for depth, layer in enumerate(layers) for name in layer}
    imports = imports_by_child(prefix)
    assert {name for name in imports if (ROOT / prefix.rstrip(".") / name).is_dir()} <= heights.keys()
    assert not [(a, b) for a in imports for b in imports[a] if heights.get(b, 0) > heights.get(a, 0)]
    TopologicalSorter(imports).prepare()


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter(imports_by_module()).prepare()


def test_a_model_opens_without_the_template_readers():
    assert "_templates" not in imports_by_child("")["_model"]


def test_parsing_loads_nothing_that_learns(demo_model, demo_corpus):
    script = "import slu, sys; slu.Model.load(sys.argv[1]).parse(sys.argv[2]); print(*sys.modules)"
    command = [sys.executable, "-c", script, demo_model, demo_corpus / "test" / "002.ogg"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "slu._decode.adapted" in loaded
    assert not loaded & {"slu._learn", "slu._research", "huggingface_hub"}


def test_the_default_path_loads_no_research_code(demo_model, demo_corpus):
    script = """if True:
        import slu, sys
        model, examples = slu.Model.load(sys.argv[1]), slu.read_examples(sys.argv[2])[:2]
        typed = slu.Example(text="lock the door", meanings=(slu.Meaning("lock"),))
        model.update([*examples, typed], jobs=1).forget(intent="lock").parse(examples[0].audio)
        print(*sys.modules)
    """
    command = [sys.executable, "-c", script, demo_model, demo_corpus / "test.jsonl"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "slu._learn.alignment_learning" in loaded
    assert not loaded & {"slu._research", "slu._decode.phones"}
