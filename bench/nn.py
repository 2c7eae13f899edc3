"""Times each layer of tlua.nn beside PyTorch, in float32, and prints the results as Markdown.

A layer is timed alone, and with the gradients of a weighted sum of its result to all its inputs.
The exit status is 1 if a value or a gradient differs from PyTorch's.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

Shape = tuple[int, ...]
Arrays = dict[str, Any]


@dataclass
class Layer:
    """The inputs are a, b and c, then any labels: integers of a shape, below a bound."""

    name: str
    shapes: list[Shape]
    lua: str
    peer: Callable[..., Any]
    labels: tuple[Shape, int] | None = None
    is_random: bool = False


def conv(images: Shape, outputs: int, size: int, stride: int = 1, groups: int = 1) -> Layer:
    steps = {"stride": stride, "padding": size // 2, "groups": groups}
    notes = "".join(f", {key} {steps[key]}" for key in ("stride", "groups") if steps[key] > 1)
    options = ", ".join(f"{key} = {value}" for key, value in steps.items())
    return Layer(
        f"conv2d {size}x{size} to {outputs}{notes}",
        [images, (outputs, images[1] // groups, size, size), (outputs,)],
        f"nn.conv2d(a, b, c, {{{options}}})",
        lambda a, b, c: functional.conv2d(a, b, c, stride, size // 2, 1, groups),
    )


def pool(kind: str, images: Shape, size: int, padding: int = 0) -> Layer:
    return Layer(
        f"{kind}_pool2d {size}x{size}, stride 2",
        [images],
        f"nn.{kind}_pool2d(a, {size}, {{stride = 2, padding = {padding}}})",
        lambda a: getattr(functional, f"{kind}_pool2d")(a, size, 2, padding),
    )


def dense_layers(rows: int, width: int) -> list[Layer]:
    matrix, heads = (rows, width), (max(rows // 256, 1), 4, min(rows, 256), width // 8)
    return [
        Layer(
            "linear",
            [matrix, (width, width), (width,)],
            "nn.linear(a, b, c)",
            lambda a, b, c: torch.addmm(c, a, b),
        ),
        Layer(
            "layer_norm",
            [matrix, (width,), (width,)],
            "nn.layer_norm(a, b, c)",
            lambda a, b, c: functional.layer_norm(a, (width,), b, c),
        ),
        Layer(
            "attention, causal",
            [heads] * 3,
            "nn.attention(a, b, c, {causal = true})",
            lambda a, b, c: functional.scaled_dot_product_attention(a, b, c, is_causal=True),
        ),
        Layer("dropout", [matrix], "nn.dropout(a, 0.5)", functional.dropout, is_random=True),
        Layer(
            "embedding",
            [matrix],
            "nn.embedding(a, labels)",
            lambda a, labels: functional.embedding(labels, a),
            ((rows,), rows),
        ),
        Layer(
            "cross_entropy",
            [matrix],
            "nn.cross_entropy(a, labels)",
            functional.cross_entropy,
            ((rows,), width),
        ),
    ]


LAYERS = [
    conv((1, 3, 8, 8), 4, 3),
    conv((128, 1, 28, 28), 32, 3),
    conv((128, 16, 14, 14), 32, 3),
    conv((128, 32, 14, 14), 64, 3),
    conv((64, 6, 14, 14), 16, 5),
    conv((4, 3, 224, 224), 64, 7, stride=2),
    conv((4, 64, 56, 56), 64, 3),
    conv((8, 64, 56, 56), 128, 3, stride=2),
    conv((8, 256, 28, 28), 64, 1),
    conv((8, 512, 7, 7), 512, 3),
    conv((16, 96, 28, 28), 96, 3, groups=96),
    pool("max", (1, 3, 8, 8), 2),
    pool("max", (128, 32, 28, 28), 2),
    pool("max", (4, 64, 112, 112), 3, 1),
    pool("avg", (128, 32, 28, 28), 2),
    *dense_layers(16, 32),
    *dense_layers(2048, 512),
]

SCRIPT = """
local given, timing = tl.load(arg[1]), {seconds = tonumber(arg[3])}
local layer = load("local nn, labels = ... return function(a, b, c) return " .. arg[2] .. " end")(
  require "tlua.nn", given.labels and (given.labels + 1):eval())
local inputs = {given.a, given.b, given.c}
local function forward() return layer(table.unpack(inputs)) end
local gradient = tl.grad(function(p) return (layer(table.unpack(p)) * given.weights):sum() end)
local function both() return table.unpack((gradient(inputs))) end
local a, b, c = both()
tl.save(arg[4], {y = tl.tensor(forward()), a = a, b = b, c = c})
print(tl.timeit(forward, timing), tl.timeit(both, timing))
"""


def median_time(run: Callable[[], Any], seconds: float) -> float:
    run()
    times, deadline = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < deadline:
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_peer(layer: Layer, given: dict[str, Any], seconds: float) -> tuple[list[float], Arrays]:
    """Also adds the sum's weights to what is given."""
    inputs = [torch.tensor(array) for array in given.values()]
    y = layer.peer(*inputs)
    weights = torch.randn(y.shape)
    given["weights"] = weights.numpy()
    traced = [tensor.detach().requires_grad_(tensor.is_floating_point()) for tensor in inputs]

    def both() -> tuple[Any, ...]:
        loss = (layer.peer(*traced) * weights).sum()
        return torch.autograd.grad(loss, traced[: len(layer.shapes)])

    results = {name: part.numpy() for name, part in zip("yabc", (y, *both()), strict=False)}
    return [median_time(lambda: layer.peer(*inputs), seconds), median_time(both, seconds)], results


def run_tlua(tlua: Path, layer: Layer, given: Arrays, seconds: float) -> tuple[list[float], Arrays]:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, results = Path(scratch, "given.npz"), Path(scratch, "results.npz")
        np.savez(inputs, **given)
        command = list(map(str, [tlua, "-", inputs, layer.lua, seconds, results]))
        printed = subprocess.check_output(command, input=SCRIPT, text=True)
        return [float(word) for word in printed.split()], dict(np.load(results))


def report(tlua: Path, layer: Layer, seconds: float) -> bool:
    """Prints the layer's row, and gives whether the two agree."""
    random = np.random.default_rng(1)
    given: Arrays = {
        name: random.standard_normal(shape, np.float32)
        for name, shape in zip("abc", layer.shapes, strict=False)
    }
    if layer.labels:
        given["labels"] = random.integers(layer.labels[1], size=layer.labels[0])
    theirs, wanted = run_peer(layer, given, seconds)
    ours, got = run_tlua(tlua, layer, given, seconds)
    agrees = layer.is_random or all(
        got[name].shape == part.shape
        and np.abs(got[name] - part).max() <= 1e-4 * np.abs(part).max()
        for name, part in wanted.items()
    )
    cells = [layer.name + ("" if agrees else " **differs**"), "x".join(map(str, layer.shapes[0]))]
    for own, peer in zip(ours, theirs, strict=True):
        cells += [f"{own * 1e6:,.1f}", f"{peer / own:.2f}x"]
    print("|", " | ".join(cells), "|", flush=True)
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tlua", type=Path, default=Path("build/tlua"))
    parser.add_argument("--only", default="", help="a part of the layers' names")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each timing")
    arguments = parser.parse_args()
    print("| Layer | Input | Forward, µs | vs PyTorch | With gradients, µs | vs PyTorch |")
    print("|---|---|--:|--:|--:|--:|")
    chosen = [layer for layer in LAYERS if arguments.only in layer.name]
    agreements = [report(arguments.tlua, layer, arguments.seconds) for layer in chosen]
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
