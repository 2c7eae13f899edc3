"""Holds examples/gpt2.lua to `transformers`, times both, and prints the results as Markdown.

The exit status is 1 if the tokens, or the logits beyond 1e-3, differ.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
NEW_TOKENS = 60
PROMPTS = [
    "The meaning of life is",
    "In 1969, it's said, they'd walked  on the Moon;\n\n\tthen 12,345 others   didn't. ",
    "Café déjà vu — naïve Ελληνικά, русский, 日本語。½ × ² 🙂\u00a0 x<|endoftext|>Hello",
]

ANSWERS = """
package.path = arg[1] .. "/?.lua;" .. package.path
local folder, answers = arg[2], {}
local model, tokeniser = require "gpt2.model"(folder), require "gpt2.tokeniser"(folder)
for i, prompt in ipairs(tl.load(arg[3])) do
  model.seen = 0
  local tokens, logits = tokeniser:encode(prompt), {}
  for step = 1, tonumber(arg[4]) do
    logits[step] = model:feed(step == 1 and tokens or {tokens[#tokens]})
    tokens[#tokens + 1] = logits[step]:argmax()
  end
  answers["tokens" .. i], answers["logits" .. i] = tl.tensor(tokens) - 1, tl.stack(logits)
end
tl.save(arg[5], answers)
"""

PEER = """
import sys, time, torch
from transformers import GPT2LMHeadModel, GPT2Tokenizer
model = GPT2LMHeadModel.from_pretrained(sys.argv[1])
tokeniser = GPT2Tokenizer.from_pretrained(sys.argv[1])
tokens, cache = torch.tensor([tokeniser.encode(sys.argv[2])]), None
with torch.inference_mode():
    for made in range(int(sys.argv[3])):
        output = model(tokens, past_key_values=cache, use_cache=True, logits_to_keep=1)
        tokens, cache = output.logits.argmax(-1), output.past_key_values
        print(tokeniser.decode(tokens[0]), end="", flush=True)
        if made == 0:
            start = time.perf_counter()
print(made / (time.perf_counter() - start), "tokens a second", file=sys.stderr)
"""


def answers_of_tlua(tlua: Path, folder: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        prompts, answers = Path(scratch, "prompts.json"), Path(scratch, "answers.npz")
        prompts.write_text(json.dumps(PROMPTS))
        command = [tlua, "-", ROOT / "examples", folder, prompts, NEW_TOKENS, answers]
        subprocess.run(list(map(str, command)), input=ANSWERS, text=True, check=True)
        return dict(np.load(answers))


def compare(tlua: Path, folder: Path) -> tuple[bool, float]:
    """Whether every token is the same, and the largest difference between logits."""
    import torch
    from transformers import GPT2LMHeadModel, GPT2Tokenizer

    model: Any = GPT2LMHeadModel.from_pretrained(folder)
    tokeniser = GPT2Tokenizer.from_pretrained(folder)
    answers, same, gap = answers_of_tlua(tlua, folder), True, 0.0
    for number, prompt in enumerate(PROMPTS, 1):
        tokens = answers[f"tokens{number}"]
        with torch.inference_mode():
            logits = model(torch.tensor(tokens[None, :-1])).logits[0, -NEW_TOKENS:].numpy()
        same &= tokens.tolist() == tokeniser.encode(prompt) + logits.argmax(-1).tolist()
        gap = max(gap, float(np.abs(logits - answers[f"logits{number}"]).max()))
    return same, gap


def timed(command: list[Any]) -> tuple[float, float]:
    """The seconds from the start of the process to its first token, and the later tokens' rate."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.read(1)
        first = time.perf_counter() - start
        return first, float(process.communicate()[1].splitlines()[-1].split()[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a GPT-2 model, such as distilbert/distilgpt2")
    parser.add_argument("--tlua", type=Path, default=ROOT / "build" / "tlua")
    options = parser.parse_args()
    given = [options.folder, PROMPTS[0], str(NEW_TOKENS)]
    print("| | First token, s | Tokens a second |\n|---|--:|--:|")
    for name, command in {
        "tlua": [options.tlua, ROOT / "examples" / "gpt2.lua", *given],
        "PyTorch": [sys.executable, "-c", PEER, *given],
    }.items():
        first, rate = map(statistics.median, zip(*[timed(command) for _ in range(3)], strict=True))
        print(f"| {name} | {first:.3f} | {rate:.1f} |")
    same, gap = compare(options.tlua, options.folder)
    print(f"\nThe tokens {'are the same' if same else 'DIFFER'}; logits differ by up to {gap:.1e}.")
    return int(not same or gap > 1e-3)


if __name__ == "__main__":
    sys.exit(main())
