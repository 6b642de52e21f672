"""Imports run one way."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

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
HEIGHTS = {package: -depth for depth, layer in enumerate(LAYERS) for package in layer}
ROOT = Path(slu.__file__).parent


def imports_by_package():
    """Late imports count too. The modules at the top of `slu` are its lowest layer."""
    found = {}
    for file in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py", ROOT / "__main__.py"}:
        own = file.relative_to(ROOT).parts[0].removesuffix(".py")
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        modules = (
            node.module.split(".") for node in nodes if isinstance(node, ast.ImportFrom) and node.module
        )
        found.setdefault(own, set()).update(m[1] for m in modules if m[0] == "slu" and m[1:] and m[1] != own)
    return found


def test_no_package_imports_a_higher_one_or_in_a_circle():
    imports = imports_by_package()
    assert {name for name in imports if (ROOT / name).is_dir()} <= HEIGHTS.keys()
    upwards = [(a, b) for a in imports for b in imports[a] if HEIGHTS.get(b, -99) > HEIGHTS.get(a, -99)]
    assert not upwards
    TopologicalSorter(imports).prepare()
    assert not imports["_model"] & {"_templates"}


def test_parsing_loads_nothing_that_learns(demo_run, demo_corpus):
    script = "import slu, sys; slu.Model.load(sys.argv[1]).parse(sys.argv[2]); print(*sys.modules)"
    command = [sys.executable, "-c", script, demo_run[0], demo_corpus / "test" / "002.ogg"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert "slu._decode.adapted" in loaded
    assert not loaded & {"slu._learn", "slu._research", "huggingface_hub", "gruut"}
