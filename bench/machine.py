"""Measures the machine itself: how fast it moves memory, and how fast programs start on it."""

import atexit
import functools
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workload import Workload

# Smaller inputs may stay in the last-level cache.
MEMORY_BOUND_BYTES = 64 * 10**6


def describe() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{model[1] if model else platform.machine()}, {cores} cores"


def array_bytes(workload: Workload, seed: int) -> int:
    return max(each.bytes for each in workload.draw(seed))


def bytes_moved(workload: Workload, seed: int) -> int:
    arrays = {"read": 1, "copy": 2, "add": 3, "update": 3}[workload.traffic]
    return arrays * array_bytes(workload, seed)


@functools.cache
def limit_program() -> Path | None:
    """Builds memory_limit.c, for as long as this process lives."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    program, source = Path(folder, "memory_limit"), Path(__file__).parent / "memory_limit.c"
    command = [os.environ.get("CC", "cc"), "-O2", "-march=native", "-fopenmp"]
    try:
        subprocess.run([*command, source, "-o", program], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"the memory limit is left out: {error}", file=sys.stderr)
        return None
    return program


def limit_seconds(workload: Workload, seed: int) -> dict[str, float]:
    """By kind of store, the time of a bare loop at a memory-bound workload's size.

    A shared machine's bandwidth changes from second to second, so take it beside the workload.
    """
    size = array_bytes(workload, seed)
    program = workload.traffic and size >= MEMORY_BOUND_BYTES and limit_program()
    if not program:
        return {}
    output = subprocess.check_output([program, workload.traffic, str(size)], text=True)
    return {stores: float(seconds) for stores, seconds in map(str.split, output.splitlines())}


def median_run_seconds(command: list[str]) -> float:
    samples = []
    for _ in range(7):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def start_up_seconds(tlua: Path) -> tuple[float, float]:
    """The time for tlua to print a first result, and for Python to import NumPy."""
    return (
        median_run_seconds([str(tlua), "-e", "print(tl.ones(3) + 1)"]),
        median_run_seconds([sys.executable, "-c", "import numpy"]),
    )
