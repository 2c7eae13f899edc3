"""Measures the machine itself: how fast it moves memory, and how fast programs start on it."""

import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import Results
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


def measure_limits(workloads: list[Workload], results: Results) -> None:
    """Times memory_limit.c at the size of each memory-bound workload."""
    wanted = [
        workload
        for workload in workloads
        if workload.traffic and array_bytes(workload, results.seed) >= MEMORY_BOUND_BYTES
    ]
    if not wanted:
        return
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "memory_limit"), Path(__file__).parent / "memory_limit.c"
        compiler = os.environ.get("CC", "cc")
        try:
            flags = ["-O2", "-march=native", "-fopenmp"]
            subprocess.run([compiler, *flags, source, "-o", program], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"the memory limit is left out: {error}", file=sys.stderr)
            return
        for workload in wanted * 2:
            size = str(array_bytes(workload, results.seed))
            output = subprocess.check_output([program, workload.traffic, size], text=True)
            limits = results.row(workload).limit_seconds
            for stores, seconds in map(str.split, output.splitlines()):
                limits[stores] = min(float(seconds), limits.get(stores, float("inf")))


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
