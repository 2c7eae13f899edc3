"""What a run measured, and the file that keeps the peers' part of it for later runs."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from workload import Workload

PEERS = {"numpy": "NumPy", "torch": "PyTorch", "numexpr": "numexpr", "jax": "jax.jit"}


@dataclass
class Row:
    """One workload's figures, by library."""

    seconds: dict[str, float] = field(default_factory=dict)
    peak_bytes: dict[str, int] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    # By kind of store, the time that a bare C loop takes to move as many bytes.
    limit_seconds: dict[str, float] = field(default_factory=dict)

    def forget(self, library: str) -> None:
        for figures in (self.seconds, self.peak_bytes, self.failures):
            figures.pop(library, None)


@dataclass
class Results:
    seed: int
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)

    def row(self, workload: Workload) -> Row:
        """Rows are keyed by what the peers ran, so an edited workload has no stale figures."""
        facts = [workload.draw(self.seed), *map(workload.sources, PEERS)]
        digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:8]
        return self.rows.setdefault(f"{workload.name} {digest}", Row())

    def save_peers(self, path: Path) -> None:
        saved = asdict(self)
        saved["versions"].pop("tlua", None)
        for row in saved["rows"].values():
            del row["limit_seconds"]  # quick to measure, and best compared within a run
            for figures in row.values():
                figures.pop("tlua", None)
        path.write_text(json.dumps(saved, indent=1) + "\n")

    @staticmethod
    def load_peers(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        rows = {key: Row(**row) for key, row in saved["rows"].items()}
        return Results(saved["seed"], saved["versions"], rows)
