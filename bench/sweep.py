"""Times a random sample of every function × dtype × layout × size, and lists the worst ratios.

It looks for slow corners that no workload of run.py was written for. A peer that cannot do a case,
or gives another answer than NumPy, is left out of it.
"""

import argparse
import itertools
import random
import re
import statistics
import sys
from pathlib import Path

from results import Results
from run import DEFAULT_PROGRAM, Benchmark
from workload import Workload

DTYPES = ["float32", "float64", "float16", "int32"]
SIDES = [4, 230, 1700]

# The declaration of a matrix, and its view in Lua and in Python.
LAYOUTS = {
    "contiguous": ("rows, columns", "", ""),
    "transposed": ("columns, rows", ".T", ".T"),
    "stepped": ("rows, wide", '[":, ::2"]', "[:, ::2]"),
    "broadcast": ("1, columns", ":broadcast_to(b.shape)", None),
}

UNARY = """abs sign square sqrt floor ceil round exp expm1 log log1p log2 sin cos tan sinh cosh tanh
isnan isfinite signbit"""
BINARY = "maximum minimum hypot logaddexp copysign logical_and"
OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "//": "//", "%": "%", "^": "**"}
REDUCTIONS = "sum mean any all"

# Where NumPy's answer is another: integer powers, the spread of equal values, long float16 sums.
UNLIKE = r"\^.*int32|std\(1\).*broadcast|(sum|mean|std|norm|vecdot).*float16.*side (230|1700)"

# In Lua, NumPy and PyTorch, on the view a and a contiguous b. A second text serves both peers.
CALLS = [
    *((f"a:{name}()", f"xp.{name}(a)") for name in UNARY.split()),
    *((f"a:{name}(b)", f"xp.{name}(a, b)") for name in BINARY.split()),
    *((f"a {lua} b", f"a {python} b") for lua, python in OPERATORS.items()),
    *((f"a {lua} 3", f"a {python} 3") for lua, python in OPERATORS.items()),
    *((f"a:{name}({n + 1})", f"a.{name}({n})") for name in REDUCTIONS.split() for n in (0, 1)),
    *((f"a:max({n + 1})", f"a.max({n})", f"a.amax({n})") for n in (0, 1)),
    *((f"a:argmin({n + 1}) - 1", f"a.argmin({n})") for n in (0, 1)),
    *((f"a:std({n + 1})", f"a.std({n})", f"a.std({n}, correction=0)") for n in (0, 1)),
    *((f"a:cumsum({n + 1})", f"a.cumsum({n})") for n in (0, 1)),
    *((f"a:sort({n + 1})", f"xp.sort(a, {n})", f"a.sort({n}).values") for n in (0, 1)),
    *((f"a:diff({n + 1})", f"xp.diff(a, 1, {n})") for n in (0, 1)),
    *((f"a:roll(2, {n + 1})", f"xp.roll(a, 2, {n})") for n in (0, 1)),
    *((f"tl.concat({{a, b}}, {n + 1})", f"xp.concatenate([a, b], {n})") for n in (0, 1)),
    *((f"a:take({{3, 1, 3}}, {n + 1})", f"a[{':, ' * n}[2, 0, 2]]") for n in (0, 1)),
    ("a:min()", "a.min()"),
    ("a:count_nonzero()", "xp.count_nonzero(a)"),
    ("a:norm{axis = 2}", "xp.linalg.norm(a, axis=1)"),
    ("a:lt(b)", "a < b"),
    ("a:clip(1, 50)", "a.clip(1, 50)"),
    ("tl.where(a:gt(b), a, b)", "xp.where(a > b, a, b)"),
    ("a[a:gt(b)]", "a[a > b]"),
    ("a:gt(b):nonzero()[2] - 1", "xp.where(a > b)[1]"),
    ("a:clone()", "a.copy()", "a.clone(memory_format=xp.contiguous_format)"),
    ('a:astype("uint8")', "a.astype(xp.uint8)", "a.to(xp.uint8)"),
    ("a:tril()", "xp.tril(a)"),
    ("a:zeros_like()", "xp.zeros_like(a)"),
    ("a:unique()", "xp.unique(a)"),
    ("a:median(2)", "xp.median(a, 1)", "a.quantile(0.5, 1)"),
    ("a:argsort() - 1", "xp.argsort(a, stable=True)"),
    ("a:matmul(b[1])", "a @ b[0]"),
    ('a:matmul(b[":4"].T)', "a @ b[:4].T"),
    ("a:vecdot(b)", "xp.linalg.vecdot(a, b)"),
    ("a:isclose(b)", "xp.isclose(a, b)"),
    ("a:tile(2, 1)", "xp.tile(a, (2, 1))"),
    ("a:pad(1)", "xp.pad(a, 1)", "xp.nn.functional.pad(a, (1, 1, 1, 1))"),
    ("a:repeat_each(2, 2)", "a.repeat(2, 1)", "a.repeat_interleave(2, 1)"),
]


def workload_of(call: tuple[str, ...], dtype: str, layout: str, side: int) -> Workload:
    axes, lua_view, python_view = LAYOUTS[layout]
    name = f"{call[0]}, {dtype}, {layout}, side {side}"
    lengths = random.Random(name).choices(range(side, side + side // 5 + 1), k=2)
    axes = axes.replace("wide", str(2 * lengths[1]))
    inputs = f"x: positive {dtype}[{axes}]; b: positive {dtype}[rows, columns]"
    inputs = inputs.replace("rows", str(lengths[0])).replace("columns", str(lengths[1]))
    view = "xp.broadcast_to(x, b.shape)" if python_view is None else f"x{python_view}"
    return Workload(
        name, inputs, {}, f"local a = x{lua_view}\n{call[0]}", f"a = {view}\n{call[1]}",
        torch=f"a = {view}\n{call[-1]}",
    )  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=400, help="cases to draw")
    parser.add_argument("--only", default="", metavar="REGEX", help="draw from those that match")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--worst", type=int, default=30, help="cases to list")
    parser.add_argument("--tlua", type=Path, default=DEFAULT_PROGRAM)
    options = parser.parse_args()
    cases = itertools.starmap(workload_of, itertools.product(CALLS, DTYPES, LAYOUTS, SIDES))
    workloads = [each for each in cases if re.search(options.only, each.name)]
    workloads = [each for each in workloads if not re.search(UNLIKE, each.name)]
    workloads = random.Random(options.seed).sample(workloads, min(options.count, len(workloads)))
    results = Results(options.seed)
    benchmark = Benchmark(results, options.tlua.resolve(), 0.01)
    for library in ("tlua", "numpy", "torch"):
        benchmark.run_round(library, workloads, first=True)
    rows = []
    for workload in workloads:
        seconds = dict(results.row(workload).seconds)
        if "tlua" in seconds and (own := seconds.pop("tlua")) and seconds:
            peer = min(seconds, key=seconds.__getitem__)
            rows.append((seconds[peer] / own, workload.name, own, peer))
    rows.sort()
    print("| Case | tlua, µs | Best peer | Ratio |\n|---|--:|---|--:|")
    for ratio, name, own, peer in rows[: options.worst]:
        print(f"| `{name}` | {own * 1e6:,.1f} | {peer} | {ratio:.2f}× |")
    mean, slow = statistics.geometric_mean(r[0] for r in rows), sum(r[0] < 0.9 for r in rows)
    print(f"\n{len(rows)} cases: a geometric mean of {mean:.2f}×, with {slow} under 0.9×.")
    return int(any("tlua" in results.row(workload).failures for workload in workloads))


if __name__ == "__main__":
    sys.exit(main())
