"""Times tl.load and tl.save on text tables beside pandas and NumPy, and prints a Markdown table.

usage: python bench/tables.py [--tlua PROGRAM] [--rows N]
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import machine
import numpy as np
import pandas as pd

SMALL_ROWS = 151
COLUMNS = 7
SECONDS = 0.15
LEAST_RUNS = 3

# Prints the median time of a statement, and then saves what it left in m.
SCRIPT = """
local source, target, m = ...
m = tl.load(source .. ".npy")
local times, total = {{}}, 0
while total < {seconds} or #times < {runs} do
  local start = tl.clock()
  {statement}
  times[#times + 1] = tl.clock() - start
  total = total + times[#times]
end
table.sort(times)
print(times[(#times + 1) // 2])
tl.save(target .. ".npy", m)
"""


@dataclass
class Case:
    name: str
    values: np.ndarray
    statement: str
    peers: dict[str, Callable[[], object]]


def median_time(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS or len(times) < LEAST_RUNS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_tlua(program: str, case: Case, source: Path, target: Path) -> float:
    """Also checks that every value was read, or written, exactly."""
    np.save(f"{source}.npy", case.values)
    script = SCRIPT.format(seconds=SECONDS, runs=LEAST_RUNS, statement=case.statement)
    seconds = subprocess.check_output([program, "-", source, target], input=script, text=True)
    got = np.load(f"{target}.npy")
    if case.name.startswith("save"):
        got = np.loadtxt(target, delimiter=",", dtype=case.values.dtype)
    np.testing.assert_array_equal(got, case.values)
    return float(seconds)


def plain_cases(name: str, values: np.ndarray, source: Path, target: Path) -> Iterator[Case]:
    frame, dtype = pd.DataFrame(values).add_prefix("c"), values.dtype
    frame.to_csv(source, index=False)
    readers: dict[str, Callable[[], object]] = {
        "pandas": lambda: pd.read_csv(source, dtype=dtype).to_numpy(),
        "NumPy": lambda: np.loadtxt(source, delimiter=",", skiprows=1, dtype=dtype),
    }
    yield Case(f"load {name}", values, f'm = tl.load(source, {{dtype = "{dtype}"}})', readers)
    exact = {"float64": "%.17g", "float32": "%.9g", "int64": "%d"}[dtype.name]
    writers: dict[str, Callable[[], object]] = {
        "pandas": lambda: frame.to_csv(target, index=False, header=False),
        "NumPy": lambda: np.savetxt(target, values, fmt=exact, delimiter=","),
    }
    yield Case(f"save {name}", values, "tl.save(target, m)", writers)


def untidy_cases(values: np.ndarray, source: Path) -> Iterator[Case]:
    gappy = np.where(values > 100, np.nan, values)
    pd.DataFrame(gappy).add_prefix("c").to_csv(source, index=False, sep=";", decimal=",")
    peer = {"pandas": lambda: pd.read_csv(source, sep=";", decimal=",").to_numpy()}
    yield Case("load decimal commas, gaps", gappy, "m = tl.load(source)", peer)
    frame = pd.DataFrame(values).add_prefix("c")
    frame["label"] = [f"class {row % 13}, of 13" for row in range(len(values))]
    frame.to_csv(source, index=False)
    statement = 'm = tl.load(source, {text = "label"})'
    yield Case("load with quoted text", values, statement, {"pandas": lambda: pd.read_csv(source)})


def cases(rows: int, source: Path, target: Path) -> Iterator[Case]:
    """Each case's file lasts until the next case is drawn."""
    values = np.random.default_rng(1).normal(0, 100, (rows, COLUMNS))
    yield from plain_cases("float64", values, source, target)
    yield from plain_cases("float32", values.astype("float32"), source, target)
    yield from plain_cases("2 decimals", values.round(2), source, target)
    yield from plain_cases("int64", values.astype("int64"), source, target)
    yield from untidy_cases(values.round(2), source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tlua", default="build/tlua")
    parser.add_argument("--rows", type=int, default=200_003, help="of the large tables")
    options = parser.parse_args()
    print(f"{machine.describe()}\n")
    print("| Workload | Shape | tlua (ms) | Fastest peer | Its time (ms) | Ratio |")
    print("|---|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source.csv"), Path(folder, "target.csv")
        for rows in SMALL_ROWS, options.rows:
            for case in cases(rows, source, target):
                ours = time_tlua(options.tlua, case, source, target)
                best, peer = min((median_time(work), name) for name, work in case.peers.items())
                cells = f"{1e3 * ours:.3g} | {peer} | {1e3 * best:.4g} | {best / ours:.1f}x"
                print(f"| {case.name} | {rows} x {COLUMNS} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
