"""Times tl.load and tl.save beside the usual Python library for each format, and prints Markdown.

The peer writes each file, and both then load it and save it under a new name. Files are in the page
cache, and a time is the fastest of several. Later loads reuse the memory that tlua keeps, so its
first load in a new process, which also opens any library, has a column of its own. Size is that
of tlua's file, against the peer's.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from PIL import Image
from report import figure, table, times
from run import DEFAULT_PROGRAM

WORKER = Path(__file__).parent / "workers" / "files.lua"
BUDGET = 0.1  # seconds for each timing


@dataclass
class Peer:
    name: str
    extension: str
    load: Callable[[Path], Any]
    save: Callable[[Path, Any], object]
    flags: str = ""  # for the worker


def load_idx(path: Path) -> Any:
    data = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(data, ">u4", data[3], 4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def save_idx(path: Path, array: Any) -> None:
    header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    path.write_bytes(gzip.compress(header + array.tobytes(), 6))


def load_npz(path: Path) -> Any:
    with np.load(path) as archive:
        return dict(archive)


def load_image(path: Path) -> Any:
    return np.asarray(Image.open(path))


def save_image(path: Path, array: Any) -> None:
    Image.fromarray(array).save(path, quality=90)


NPY = Peer("NumPy", "npy", np.load, np.save)
REPLACING = Peer("NumPy", "npy", np.load, np.save, "replace")
NPZ = Peer("NumPy", "npz", load_npz, lambda path, arrays: np.savez(path, **arrays))
DEFLATED = Peer("NumPy", "npz", load_npz, lambda p, a: np.savez_compressed(p, **a), "compress")
SAFETENSORS = Peer(
    "safetensors",
    "safetensors",
    safetensors.numpy.load_file,
    lambda path, arrays: safetensors.numpy.save_file(arrays, path),
)
JSON = Peer(
    "json",
    "json",
    lambda path: json.loads(path.read_bytes()),
    lambda path, value: path.write_text(json.dumps(value, sort_keys=True)),
)
IDX = Peer("gzip", "idx.gz", load_idx, save_idx)
PNG = Peer("Pillow", "png", load_image, save_image)
JPEG = Peer("Pillow", "jpg", load_image, save_image)


def cases() -> Iterator[tuple[str, Peer, Callable[[], Any]]]:
    random = np.random.default_rng(1)

    def weights(count: int, size: int) -> Any:
        return {f"layer.{i}": random.random(size, np.float32) for i in range(count)}

    def picture(side: int) -> Any:
        places = np.arange(side)
        waves = np.sin(places[:, None, None] / [31, 47, 59] + places[:, None] / 40)
        return (128 + 100 * waves + random.normal(0, 3, waves.shape)).astype(np.uint8)

    def word(number: int) -> str:
        return "Ġ" * (number % 2) + np.base_repr(number * 7919 % 1000003 + 10**7, 36).lower()

    yield "100 float64", NPY, lambda: random.random(100)
    yield "100 MB", NPY, lambda: random.random(25_000_000, np.float32)
    yield "100 MB, saved over a file", REPLACING, lambda: random.random(25_000_000, np.float32)
    for peer in NPZ, SAFETENSORS:
        yield "4 arrays of 100", peer, lambda: weights(4, 100)
        yield "25 arrays of 4 MB", peer, lambda: weights(25, 1_000_000)
    yield "compressed, 3 KB", DEFLATED, lambda: {"picture": picture(32)}
    yield "compressed, 3 MB", DEFLATED, lambda: {"picture": picture(1000)}
    yield "20 keys", JSON, lambda: {word(i): i for i in range(20)}
    yield "50,000 keys", JSON, lambda: {word(i): i for i in range(50_000)}
    yield "100,000 floats", JSON, lambda: random.random(100_000).tolist()
    for peer in IDX, PNG, JPEG:
        yield "32 x 32 x 3", peer, lambda: picture(32)
        yield "1000 x 1000 x 3", peer, lambda: picture(1000)


def fastest(action: Callable[[], object], removing: Path | None = None) -> float:
    began = time.perf_counter()
    taken: list[float] = []
    while len(taken) < 3 or time.perf_counter() - began < BUDGET:
        if removing:
            removing.unlink(missing_ok=True)
        start = time.perf_counter()
        result = action()
        taken.append(time.perf_counter() - start)
        del result
    return min(taken)


def measure(peer: Peer, value: Any, program: Path, folder: Path) -> list[str]:
    source, target = (folder / f"{name}.{peer.extension}" for name in ("source", "target"))
    peer.save(source, value)
    peer_load = fastest(lambda: peer.load(source))
    peer_save = fastest(lambda: peer.save(target, value), None if peer is REPLACING else target)
    command = [program, WORKER, source, target, str(BUDGET), peer.flags]
    first, load, save = map(float, subprocess.check_output(list(map(str, command))).split())
    return [
        *(figure(1000 * seconds) for seconds in (first, load, peer_load)),
        times(peer_load / load),
        *(figure(1000 * seconds) for seconds in (save, peer_save)),
        times(peer_save / save),
        f"{target.stat().st_size / source.stat().st_size:.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tlua", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--only", default="", help="a format's extension")
    arguments = parser.parse_args()
    rows = []
    for name, peer, make in cases():
        if arguments.only in peer.extension:
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(peer, make(), arguments.tlua, Path(folder))
            rows.append([f"{peer.extension}, {name} ({peer.name})", *figures])
    heads = "File (peer)|First load, ms|Load, ms|Peer, ms|Ratio|Save, ms|Peer, ms|Ratio|Size"
    print(table(heads.split("|"), rows))


if __name__ == "__main__":
    main()
