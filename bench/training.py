"""Times epochs of examples/09_train.lua beside the same training in eager PyTorch, as Markdown.

Each runs in a process of its own, and is credited with its fastest epoch. Memory is the peak of the
whole process, and that less the peak of one that only starts the library.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = "/usr/share/datasets/fashion-mnist"

PEER = """
import gzip, sys, time, torch
from torch import nn
name, epochs, folder, tuned = sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4] == "tuned"
def read(part, skipped):
    return torch.frombuffer(bytearray(gzip.open(f"{folder}/train-{part}-ubyte.gz").read()),
                            dtype=torch.uint8, offset=skipped)
images, labels = read("images-idx3", 16).view(-1, 1, 28, 28), read("labels-idx1", 8).long()
def block(channels, outputs):
    return nn.Conv2d(channels, outputs, 3, padding=1), nn.MaxPool2d(2), nn.ReLU(inplace=True)
model = nn.Sequential(nn.Flatten(), nn.Linear(784, 256), nn.ReLU(inplace=True), nn.Linear(256, 10))
if name == "cnn":
    model = nn.Sequential(*block(1, 16), *block(16, 32), nn.Flatten(), nn.Linear(32 * 49, 10))
if tuned:
    model = model.to(memory_format=torch.channels_last)
optimiser = torch.optim.Adam(model.parameters(), 0.003, fused=tuned or None)
for epoch in range(1, epochs + 1):
    start, steps = time.perf_counter(), len(images) // 128
    for step, chosen in enumerate(torch.randperm(len(images))[: steps * 128].view(steps, -1)):
        batch = images.index_select(0, chosen).float().sub_(73).div_(90)
        loss = nn.functional.cross_entropy(model(batch), labels[chosen])
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = 0.003 * (1 - (epoch - 1 + step / steps) / epochs)
        optimiser.step()
        loss.item()
    print(f"epoch {epoch}: {time.perf_counter() - start:.3f} s")
"""


def measure(command: list[Any]) -> tuple[str, float]:
    """What a process prints, and its peak memory in MB."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return output, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tlua", type=Path, default=ROOT / "build" / "tlua")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--models", default="mlp,cnn")
    options = parser.parse_args()
    start_up = "import torch; torch.optim.Adam([torch.ones(1)])"
    idle = {
        "tlua": measure([options.tlua, "-e", "return"])[1],
        "PyTorch": measure([sys.executable, "-c", start_up])[1],
    }
    print("| Model | Library | Epoch, s | Peak, MB | Less start-up, MB |\n|---|---|--:|--:|--:|")
    for model in options.models.split(","):
        example = [ROOT / "examples" / "09_train.lua", "--model", model, "--epochs", options.epochs]
        peer = [sys.executable, "-c", PEER, model, options.epochs, DATA]
        for name, command in {
            "tlua": [options.tlua, *example],
            "PyTorch": [*peer, "plain"],
            "PyTorch, fused Adam and channels last": [*peer, "tuned"],
        }.items():
            output, peak = measure(command)
            seconds = min(map(float, re.findall(r"epoch \d+: ([\d.]+) s", output)))
            own = peak - idle[name.split(",")[0]]
            print(f"| {model.upper()} | {name} | {seconds:.3f} | {peak:.0f} | {own:.0f} |")


if __name__ == "__main__":
    main()
