"""Times tlua on a GPU beside PyTorch and CuPy, and prints the results as Markdown.

The method is that of run.py. A timed loop ends by waiting for the device.
"""

import argparse
import importlib.util
import statistics
import sys
from pathlib import Path

import machine
from report import ABSENT, failures, figure, listing, ratio, table, times
from results import Results
from run import DEFAULT_PROGRAM, DEFAULT_SEED, Benchmark
from worker import WorkerError
from workload import Workload
from workloads import gpu

PEERS = {"torch": "PyTorch", "cupy": "CuPy"}
RATIO_GOAL = 2
SHARE_GOAL = 0.9  # of the copy's bandwidth, for the class Contiguous


def bandwidth(workload: Workload, results: Results, library: str) -> float | None:
    seconds = results.row(workload).seconds.get(library)
    if not (seconds and workload.traffic):
        return None
    return machine.bytes_moved(workload, results.seed) / seconds


def verdict(name: str, values: list[float]) -> str:
    if not values:
        return f"{name}: nothing to compare with"
    if name == "Contiguous":
        met = "met" if min(values) >= SHARE_GOAL else "missed"
        return f"{name}: at least {min(values):.0%} of the copy (goal {SHARE_GOAL:.0%}, {met})"
    mean = statistics.geometric_mean(values)
    return f"{name}: {times(mean)} (goal {RATIO_GOAL}, {'met' if mean >= RATIO_GOAL else 'missed'})"


def markdown(classes: dict[str, list[Workload]], results: Results) -> str:
    libraries = ("tlua", *PEERS)
    copy = max(bandwidth(classes["Contiguous"][0], results, each) or 0 for each in libraries)
    rows, verdicts, problems = [], [], []
    for name, workloads in classes.items():
        judged = []
        for workload in workloads:
            row = results.row(workload)
            own, against = bandwidth(workload, results, "tlua"), ratio(row, tuple(PEERS))
            share = own / copy if own and copy else None
            seconds = [figure(row.seconds.get(library), 1e6) for library in libraries]
            shown = f"{share:.0%}" if share else ABSENT
            rows.append([workload.name.replace("*", r"\*"), *seconds, times(against), shown])
            judged.append(share if name == "Contiguous" else against)
            if row.failures:
                problems.append(f"`{workload.name}`: {failures(row)}")
        verdicts.append(verdict(name, [value for value in judged if value]))
    versions = ", ".join(f"{PEERS.get(name, name)} {v}" for name, v in results.versions.items())
    return "\n\n".join(
        [
            f"{versions}. The fastest copy moves {figure(copy, 1e-9)} GB/s. Times are in µs.",
            table(["Workload", "tlua", *PEERS.values(), "vs best", "Of the copy"], rows),
            listing("Classes", verdicts),
            listing("Failed, or disagreed with NumPy", problems),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tlua", type=Path, default=DEFAULT_PROGRAM, metavar="PATH", help="the program")
    add("--elements", type=int, default=48 * 10**6, help="in a large tensor")
    add("--peers", choices=["installed", "none", *PEERS], default="installed")
    add("--output", type=Path, metavar="FILE", help="gets the results, as each library ends")
    options = parser.parse_args()
    peers = [p for p in PEERS if options.peers in (p, "installed") and importlib.util.find_spec(p)]
    classes = gpu.classes(options.elements)
    workloads = [workload for each in classes.values() for workload in each]
    results = Results(DEFAULT_SEED)
    benchmark = Benchmark(results, options.tlua.resolve(), seconds=0.1, device="cuda")
    for library in ("tlua", *peers):
        try:
            benchmark.run_round(library, workloads, first=True)
        except (WorkerError, OSError) as error:
            for workload in workloads:
                results.row(workload).failures[library] = f"cannot start: {error}"
        if options.output:
            options.output.write_text(markdown(classes, results) + "\n")
    if not options.output:
        print(markdown(classes, results))
    return int(any(results.row(workload).failures for workload in workloads))


if __name__ == "__main__":
    sys.exit(main())
