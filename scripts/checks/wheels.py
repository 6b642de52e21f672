"""Check that slu installs on 64-bit Arm Linux, such as a Raspberry Pi's, without a compiler.

Every default dependency, direct or not, must have a wheel for it or be pure Python. Needs `uv`.

    python scripts check-wheels [--python 3.11 3.13]
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
PLATFORM = "aarch64-manylinux_2_36"
"""The C library of Debian 12, and of the Raspberry Pi OS that is built on it."""


def resolved(python: str, platform: str) -> list[dict[str, Any]]:
    """The releases that an installer would choose there, each with the wheels that suit it."""
    command = [sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), "--format", "pylock.toml"]
    command += ["--python-version", python, "--python-platform", platform, "--quiet"]
    return list(tomllib.loads(subprocess.check_output(command, encoding="utf-8"))["packages"])


@cache
def is_pure_python(requirement: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, requirement]
        subprocess.run(command, capture_output=True)
        return any(Path(folder).glob("*-none-any.whl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", nargs="+", default=["3.11", "3.13"])
    parser.add_argument("--platform", default=PLATFORM, help="as uv names it")
    arguments = parser.parse_args()
    failed = False
    for python in arguments.python:
        packages = resolved(python, arguments.platform)
        sources = [f"{p['name']}=={p['version']}" for p in packages if not p.get("wheels")]
        print(f"Python {python}: {len(packages) - len(sources)} of {len(packages)} packages have a wheel")
        for requirement in sources:
            pure = is_pure_python(requirement)
            print(f"  {requirement}: {'pure Python' if pure else 'NO WHEEL, and not built as pure Python'}")
            failed |= not pure
    sys.exit(failed)
