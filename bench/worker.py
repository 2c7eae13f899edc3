"""Drives one library in a process of its own, and times workloads in it.

The two sides take turns, so nothing else runs while a worker is timed. Each command is a line on
the worker's standard input; LENGTH is the number of bytes that follow the line.

    info                              replies with the library's version
    source LENGTH UPDATED...          starts a workload
    input LENGTH NAME DTYPE SHAPE...  gives it an input
    first result|nothing              runs it once; replies "LENGTH DTYPE SHAPE..."
    settle                            collects the garbage left by the commands above
    time COUNT                        replies with the seconds that COUNT runs took, in one loop
    peak                              replies with the most bytes held, inputs included
"""

import contextlib
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from workload import Array

WORKERS = Path(__file__).parent / "workers"
BATCHES = 7
FEWEST_BATCHES = 3


class WorkerError(Exception):
    """The worker ended early. Its own message is on standard error."""


class Worker:
    def __init__(self, library: str, tlua: Path, device: str) -> None:
        command: list[str | Path] = [sys.executable, WORKERS / "peer.py", library]
        if library == "tlua":
            command = [tlua, WORKERS / "worker.lua"]
        self.process = subprocess.Popen(
            [*command, device], stdin=subprocess.PIPE, stdout=subprocess.PIPE, pipesize=1 << 20
        )
        assert self.process.stdin and self.process.stdout
        self.commands, self.replies = self.process.stdin, self.process.stdout

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self.commands.close()
        self.replies.close()
        self.process.wait()

    def ended(self) -> WorkerError:
        return WorkerError(f"its process ended with status {self.process.wait()}")

    def send(self, *words: object, payload: bytes | memoryview = b"") -> None:
        try:
            self.commands.write(" ".join(map(str, words)).encode() + b"\n")
            self.commands.write(payload)
            self.commands.flush()
        except BrokenPipeError:
            raise self.ended() from None

    def ask(self, *words: object) -> str:
        self.send(*words)
        line = self.replies.readline()
        if not line:
            raise self.ended()
        return line.decode().strip()

    def load(self, source: str, updates: tuple[str, ...], inputs: dict[str, Array]) -> None:
        text = source.encode()
        self.send("source", len(text), *updates, payload=text)
        for name, array in inputs.items():
            self.send("input", array.nbytes, name, array.dtype, *array.shape, payload=array.data)

    def first(self, wanted: bool) -> Array | None:
        """Runs the workload on its fresh inputs, and gives the result if it is wanted."""
        length, dtype, *shape = self.ask("first", "result" if wanted else "nothing").split()
        payload = self.replies.read(int(length))
        if len(payload) < int(length):
            raise self.ended()
        return np.frombuffer(payload, dtype).reshape([int(n) for n in shape]) if wanted else None

    def median_seconds(self, budget: float) -> float:
        """The median time of one run, over batches that take about `budget` seconds in all.

        A batch is long enough to include its share of garbage collection.
        """
        self.send("settle")
        batch, count = budget / BATCHES, 1
        while (seconds := float(self.ask("time", count))) < batch / 2:
            count = max(count + 1, int(count * min(100, batch / max(seconds, 1e-9))))
        batches: list[float] = []
        while len(batches) < BATCHES:
            batches.append(float(self.ask("time", count)))
            if len(batches) >= FEWEST_BATCHES and sum(batches) > 2 * budget:
                break
        return statistics.median(batches) / count
