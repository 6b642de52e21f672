"""Running a program, with the values as its arguments and the result on its standard input."""

import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from slu._apps.actions.action import Job
from slu._apps.actions.patterns import Pattern, message
from slu._errors import SluError
from slu._result import Result
from slu._types import Seconds

_POSIX_SHELLS = {"sh", "ash", "bash", "dash", "ksh", "zsh", "csh", "tcsh", "fish"}
# These read their whole command line as a script, or hand it to a shell that does.
_JOINERS = re.compile(r"(cmd|powershell|pwsh|ssh)(\.exe)?|.*\.(bat|cmd)", re.IGNORECASE)
_STANDARD_ERROR = 2


@dataclass(frozen=True)
class Program:
    path: str
    arguments: list[Pattern]
    folder: Path

    def __post_init__(self) -> None:
        if self._gives_a_shell_values():
            raise SluError(
                "a shell would read the value as a command; name a script, with the value as its argument"
            )

    def job(self, result: Result, timeout: Seconds) -> Job:
        command = [self.path, *(argument.fill(result) for argument in self.arguments)]
        shown = [self.path, *(argument.fill(result, secrets=False) for argument in self.arguments)]
        run = partial(self._run, command, f"{message(None, result)}\n".encode(), timeout)
        return Job(f"run {shlex.join(shown)}", run, self.path)

    def _run(self, command: list[str], result: bytes, timeout: Seconds) -> None:
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=_STANDARD_ERROR,  # Our own output is results, which another program may be reading.
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name != "SLU_TOKEN"},
            start_new_session=True,
        ) as process:
            try:
                process.communicate(result, timeout)
            except subprocess.TimeoutExpired:
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
                raise SluError(f"the program was stopped after its timeout of {timeout:g} s") from None
        if process.returncode:
            raise SluError(f"the program ended with status {process.returncode}")

    def _gives_a_shell_values(self) -> bool:
        if _JOINERS.fullmatch(Path(self.path).name):
            return any(argument.slots() for argument in self.arguments)
        names = {Path(word).name for word in (self.path, *(argument.text for argument in self.arguments))}
        scripts = [
            after for flag, after in pairwise(self.arguments) if re.fullmatch(r"-[a-z]*c[a-z]*", flag.text)
        ]
        return bool(names & _POSIX_SHELLS) and any(script.slots() for script in scripts)
