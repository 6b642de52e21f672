"""Run `slu` as a user would, and measure it."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

SAMPLING_SECONDS = 0.2


@dataclass(frozen=True)
class Run:
    stdout: str
    wall_seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the resident memory of the command and its workers together."""

    def __str__(self) -> str:
        return f"{self.wall_seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def run_slu(*arguments: object, environment: dict[str, str] | None = None, with_caller: bool = False) -> Run:
    """`with_caller` measures this process and all its children, such as a cluster that it started."""
    command = [sys.executable, "-m", "slu", *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    cpu: dict[int, float] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as stdout:
        process = psutil.Popen(command, stdout=stdout, env=environment)
        head = psutil.Process() if with_caller else process
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [head, *head.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(SAMPLING_SECONDS)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        stdout.seek(0)
        return Run(stdout.read(), time.perf_counter() - began, sum(cpu.values()), peak / 1e6)
