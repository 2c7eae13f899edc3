"""Times tlua beside NumPy, PyTorch, numexpr and jax.jit, and prints the results as Markdown.

Every library gets the same input bytes and a process of its own, and its results are checked
against NumPy's. The exit status is 1 if any failed or disagreed.
"""

import argparse
import importlib.util
import math
import os
import re
import sys
import time
from pathlib import Path

if importlib.util.find_spec("numpy") is None:
    sys.exit("The benchmark needs NumPy to make its inputs: pip install numpy")

import machine
import report
from agreement import disagreement
from results import PEERS, Results
from worker import Worker, WorkerError
from workload import RandomData, Workload
from workloads import CLASSES, counted_in

DEFAULT_SEED = 1
DEFAULT_PROGRAM = Path(__file__).resolve().parent.parent / "build" / "tlua"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", metavar="PATTERN", help="workloads with this text or regex in their names")
    add("--class", dest="group", type=str.capitalize, choices=CLASSES, help="one class")
    add("--seed", type=int, help=f"draws the shapes and the data (default {DEFAULT_SEED})")
    add(
        "--peers",
        metavar="LIST",
        help=f"any of {','.join(PEERS)}, or none (default: all installed; none with --load-peers)",
    )
    add("--tlua", type=Path, default=DEFAULT_PROGRAM, metavar="PATH", help="default: build/tlua")
    add("--peers-only", action="store_true", help="leave tlua out")
    add("--quick", action="store_true", help="one short round, in place of the better of two")
    add("--seconds", type=float, help="time to spend on a workload in a round (default 0.07)")
    add("--save-peers", type=Path, metavar="FILE", help="keep the peers' figures")
    add("--load-peers", type=Path, metavar="FILE", help="reuse them, but for those in --peers")
    return parser


def choose_workloads(group: str | None, only: str | None) -> list[Workload]:
    workloads = counted_in(group) if group else [w for each in CLASSES.values() for w in each]
    if only:
        literal = [workload for workload in workloads if only in workload.name]
        workloads = literal or [each for each in workloads if re.search(only, each.name)]
    if not workloads:
        raise ValueError(f"no workload matches {only!r}")
    return workloads


def choose_libraries(options: argparse.Namespace) -> list[str]:
    installed = [peer for peer in PEERS if importlib.util.find_spec(peer)]
    peers = [] if options.load_peers else installed
    if options.peers is not None:
        peers = [peer for peer in options.peers.split(",") if peer not in ("", "none")]
    for peer in peers:
        if peer not in installed:
            raise ValueError(f"{peer!r} is not among the installed peers: {', '.join(installed)}")
    if options.peers_only:
        return peers
    if not (options.tlua.is_file() and os.access(options.tlua, os.X_OK)):
        raise ValueError(f"there is no program at {options.tlua}: build it, or give --tlua")
    return ["tlua", *peers]


def starting_results(path: Path | None, seed: int | None) -> Results:
    if seed is not None and seed < 0:
        raise ValueError("the seed cannot be negative")
    if path is None:
        return Results(DEFAULT_SEED if seed is None else seed)
    try:
        results = Results.load_peers(path)
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} was not written by --save-peers") from None
    if seed not in (None, results.seed):
        raise ValueError(f"{path} was measured with seed {results.seed}, not {seed}")
    return results


class Benchmark:
    def __init__(self, results: Results, tlua: Path, seconds: float, device: str = "cpu") -> None:
        self.results = results
        self.device = device
        self.tlua = tlua
        self.seconds = seconds
        self.data = RandomData(results.seed)

    def measure(self, worker: Worker, library: str, workload: Workload, check: bool) -> None:
        row = self.results.row(workload)
        for source in workload.sources(library):
            inputs = workload.prepared(self.data.values(workload.draw(self.results.seed)))
            worker.load(source, workload.updates, workload.as_given(library, inputs))
            result = worker.first(wanted=check)
            if result is not None and (why := disagreement(workload, library, result, inputs)):
                row.failures[library] = why
                return
            seconds = worker.median_seconds(self.seconds)
            if seconds < row.seconds.get(library, math.inf):
                row.seconds[library] = seconds
                if library == "tlua" and self.device == "cpu":
                    row.limit_seconds = machine.limit_seconds(workload, self.results.seed)
                if library in ("tlua", "numpy"):
                    row.peak_bytes[library] = int(worker.ask("peak"))

    def run_round(self, library: str, workloads: list[Workload], first: bool) -> None:
        """Runs the workloads in one process, which is replaced if it dies."""
        worker = Worker(library, self.tlua, self.device)
        self.results.versions[library] = worker.ask("info")
        for workload in workloads:
            row = self.results.row(workload)
            if first:
                row.forget(library)
            if library in row.failures:
                continue
            try:
                self.measure(worker, library, workload, check=first)
            except WorkerError as error:
                row.failures[library] = str(error)
                worker.close()
                worker = Worker(library, self.tlua, self.device)
            if library in row.failures:
                row.seconds.pop(library, None)
                print(f"{library}: {workload.name}: {row.failures[library]}", file=sys.stderr)
        worker.close()


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    try:
        workloads = choose_workloads(options.group, options.only)
        libraries = choose_libraries(options)
        results = starting_results(options.load_peers, options.seed)
    except (ValueError, OSError, re.error) as error:
        parser.error(str(error))
    tlua = options.tlua.resolve()
    benchmark = Benchmark(results, tlua, options.seconds or (0.03 if options.quick else 0.07))
    for number in (1,) if options.quick else (1, 2):
        for library in libraries:
            start = time.perf_counter()
            try:
                benchmark.run_round(library, workloads, first=number == 1)
            except WorkerError as error:
                sys.exit(f"cannot start {library}: {error}")
            seconds = time.perf_counter() - start
            print(f"round {number}: {library} took {seconds:.0f} s", file=sys.stderr)
    print(report.Report(workloads, results).markdown())
    if "tlua" in libraries and not (options.only or options.group):
        print("\n" + report.start_up(*machine.start_up_seconds(tlua)))
    if options.save_peers:
        results.save_peers(options.save_peers)
    return int(any(results.row(workload).failures for workload in workloads))


if __name__ == "__main__":
    sys.exit(main())
