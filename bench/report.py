"""Writes a run's results as Markdown. A ratio above 1 means that tlua is faster."""

import statistics
from collections.abc import Callable

import machine
from results import PEERS, Results, Row
from workload import Workload
from workloads import CLASSES, GOALS, counted_in

EAGER_PEERS = ("numpy", "torch", "numexpr")
LOWEST_RATIO = 0.9
MEMORY_SLACK_BYTES = 64 * 10**6
START_UP_RATIO = 20
ABSENT = "-"


def figure(value: float | None, scale: float = 1, unit: str = "") -> str:
    """Three significant digits, or every digit of a larger number."""
    if value is None:
        return ABSENT
    value *= scale
    decimals = sum(value < bound for bound in (99.95, 9.995, 0.9995))
    return f"{value:,.{decimals}f}{unit}"


def times(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.{2 if value < 10 else 1}f}×"


def table(header: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    """A table that is aligned as plain text too."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = [
        "-" * width if column < text_columns else "-" * (width - 1) + ":"
        for column, width in enumerate(widths)
    ]

    def line(cells: list[str]) -> str:
        padded = [
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
        ]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def ratio(row: Row, peers: tuple[str, ...]) -> float | None:
    seconds = [row.seconds[peer] for peer in peers if peer in row.seconds]
    return min(seconds) / row.seconds["tlua"] if seconds and "tlua" in row.seconds else None


def listing(title: str, entries: list[str]) -> str:
    return f"{title}:\n\n" + "\n".join(f"- {e}" for e in entries) if entries else f"{title}: none."


class Report:
    def __init__(self, workloads: list[Workload], results: Results) -> None:
        self.workloads = workloads
        self.results = results
        self.rows = {workload.name: results.row(workload) for workload in workloads}

    def among(self, workloads: list[Workload]) -> list[Workload]:
        return [workload for workload in workloads if workload.name in self.rows]

    def heading(self) -> str:
        versions = self.results.versions
        libraries = ", ".join(f"{PEERS.get(name, name)} {versions[name]}" for name in versions)
        return (
            f"{machine.describe()}; seed {self.results.seed}; {libraries}.\n\n"
            "Times are medians in µs. A ratio above 1 means that tlua is faster; the best peer is\n"
            "the fastest of NumPy, PyTorch and numexpr. Peak memory is in MB, inputs included."
        )

    def cells(self, workload: Workload) -> list[str]:
        row = self.rows[workload.name]
        shape = "×".join(map(str, workload.draw(self.results.seed)[0].shape))
        seconds = [
            "failed" if library in row.failures else figure(row.seconds.get(library), 1e6)
            for library in ("tlua", *PEERS)
        ]
        ratios = [times(ratio(row, peers)) for peers in (EAGER_PEERS, ("jax",))]
        peaks = [row.peak_bytes.get(library) for library in ("tlua", "numpy")]
        megabytes = [ABSENT if peak is None else f"{peak / 1e6:,.1f}" for peak in peaks]
        return [workload.name.replace("*", r"\*"), shape, *seconds, *ratios, *megabytes]

    def timings(self) -> str:
        header = ["Workload", "First input", "tlua", *PEERS.values()]
        header += ["vs best", "vs jit", "tlua MB", "NumPy MB"]
        rows = []
        for name, workloads in CLASSES.items():
            if chosen := self.among(workloads):
                rows.append([f"**{name}**"] + [""] * (len(header) - 1))
                rows += map(self.cells, chosen)
        return table(header, rows, text_columns=2)

    def against_goal(
        self, workloads: list[Workload], peers: tuple[str, ...], goal: float
    ) -> list[str]:
        ratios = [r for each in workloads if (r := ratio(self.rows[each.name], peers))]
        if not ratios:
            return [ABSENT, f"{goal:g}×"]
        mean = statistics.geometric_mean(ratios)
        return [times(mean), f"{goal:g}×, {'met' if mean >= goal else 'missed'}"]

    def classes(self) -> str:
        rows = [
            [
                name,
                f"{len(chosen)} of {len(counted_in(name))}",
                *self.against_goal(chosen, EAGER_PEERS, goal.eager),
                *self.against_goal(chosen, ("jax",), goal.jit),
            ]
            for name, goal in GOALS.items()
            if (chosen := self.among(counted_in(name)))
        ]
        return table(["Geometric mean", "Workloads", "vs best", "Goal", "vs jit", "Goal"], rows)

    def exceptions(self, title: str, describe: Callable[[Row], str]) -> str:
        entries = [
            f"`{name}`: {text}" for name, row in self.rows.items() if (text := describe(row))
        ]
        return listing(title, entries)

    def limits(self) -> str:
        rows = []
        for workload in self.workloads:
            row = self.rows[workload.name]
            if not row.limit_seconds:
                continue
            moved = machine.bytes_moved(workload, self.results.seed)
            own = row.seconds.get("tlua")
            seconds = [row.limit_seconds.get("plain"), row.limit_seconds.get("streaming"), own]
            speeds = [figure(each and moved / each, 1e-9) for each in seconds]
            share = f"{min(row.limit_seconds.values()) / own:.0%}" if own else ABSENT
            rows.append([workload.name, workload.traffic, *speeds, share])
        header = ["Memory-bound, in GB/s", "C loop", "Plain", "Streaming", "tlua", "Of the limit"]
        return table(header, rows, text_columns=2) if rows else ""

    def markdown(self) -> str:
        parts = [self.heading(), self.timings()]
        if any(ratio(row, tuple(PEERS)) for row in self.rows.values()):
            parts.append(self.classes())
        if any(ratio(row, EAGER_PEERS) for row in self.rows.values()):
            parts.append(self.exceptions(f"Under {LOWEST_RATIO}× of the best peer", slowness))
        if any(len(row.peak_bytes) == 2 for row in self.rows.values()):
            parts.append(self.exceptions("Peak memory over NumPy's plus 64 MB", excess_memory))
        parts += [self.exceptions("Failed, or disagreed with NumPy", failures), self.limits()]
        return "\n\n".join(filter(None, parts))


def slowness(row: Row) -> str:
    value = ratio(row, EAGER_PEERS)
    return times(value) if value and value < LOWEST_RATIO else ""


def excess_memory(row: Row) -> str:
    excess = row.peak_bytes.get("tlua", 0) - row.peak_bytes.get("numpy", float("inf"))
    return figure(excess, 1e-6, " MB more") if excess > MEMORY_SLACK_BYTES else ""


def failures(row: Row) -> str:
    return "; ".join(f"in {library}, {why}" for library, why in row.failures.items())


def start_up(tlua: float, python: float) -> str:
    verdict = "met" if python / tlua >= START_UP_RATIO else "missed"
    return (
        f"Start-up to a first result: {figure(tlua, 1e3, ' ms')}, against "
        f'{figure(python, 1e3, " ms")} for `python -c "import numpy"`: {times(python / tlua)} '
        f"(goal {START_UP_RATIO}×, {verdict})."
    )
