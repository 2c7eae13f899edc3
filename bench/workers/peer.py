"""Runs workloads in one Python library, by the protocol described in bench/worker.py."""

import gc
import importlib
import io
import itertools
import re
import sys
import time
import tracemalloc
from textwrap import indent
from typing import Any, cast

import numpy as np

ALIGNMENT = 64

EAGER = """
def once({names}):
{statements}
    return {result}

def timed(count, {names}):
    start = clock()
    for _ in repeat(None, count):
{looped}
        {result}
    wait()
    return clock() - start, ({names},)
"""

JITTED = """
def traced({names}):
{statements}
    return {returned}

jitted = jax.jit(traced, donate_argnames={updates})

def once({names}):
    return jax.tree.leaves(jitted({names}))[0]

def timed(count, {names}):
    start = clock()
    for _ in repeat(None, count):
        {call}
    return clock() - start, ({names},)
"""


def reply(line: object, payload: bytes = b"") -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.write(payload)
    sys.stdout.buffer.flush()


def narrow_literals(source: str, scope: dict[str, Any]) -> str:
    """Names each float literal as a float32, as numexpr would widen the whole formula for one."""

    def name_of(literal: re.Match[str]) -> str:
        name = f"literal{len(scope)}"
        scope[name] = np.float32(literal[0])
        return name

    return re.sub(r"\d+\.\d+(e-?\d+)?", name_of, source)


class Peer:
    """One library. Each public method is a command of the protocol."""

    def __init__(self, library: str, device: str) -> None:
        self.library = library
        self.module = importlib.import_module(library)
        self.scope: dict[str, Any] = {"xp": np, "clock": time.perf_counter}
        self.scope.update(repeat=itertools.repeat, wait=lambda: None)
        self.convert: Any = np.asarray
        self.fetch: Any = np.asarray
        if library == "torch":
            self.inference = self.module.inference_mode()
            self.inference.__enter__()
            self.scope.update(xp=self.module, wait=getattr(self.module, device).synchronize)
            self.convert = lambda array: self.module.from_numpy(array).to(device)
            self.fetch = lambda tensor: tensor.cpu().numpy()
        elif library == "cupy":
            self.scope.update(xp=self.module, wait=self.module.cuda.runtime.deviceSynchronize)
            self.convert, self.fetch = self.module.array, self.module.asnumpy
        elif library == "jax":
            self.module.config.update("jax_enable_x64", True)
            self.module.config.update("jax_platforms", "cpu")
            self.scope.update(jax=self.module, xp=self.module.numpy)
            self.convert = self.module.numpy.array
        elif library == "numexpr":
            self.scope["evaluate"] = self.module.evaluate
        gc.freeze()  # spares the timed loops a walk over the library's own objects

    def info(self) -> None:
        reply(self.module.__version__)

    def source(self, length: str, *updates: str) -> None:
        self.text = sys.stdin.buffer.read(int(length)).decode()
        self.updates = updates
        self.inputs: dict[str, Any] = {}

    def input(self, length: str, name: str, dtype: str, *shape: str) -> None:
        space = np.empty(int(length) + ALIGNMENT, np.uint8)
        aligned = space[-space.ctypes.data % ALIGNMENT :][: int(length)]
        cast(io.BufferedReader, sys.stdin.buffer).readinto(aligned.data)
        self.inputs[name] = self.convert(aligned.view(dtype).reshape([int(n) for n in shape]))

    def first(self, wanted: str) -> None:
        self.functions = self._compile()
        arguments = list(self.inputs.values())
        if self.library == "jax" and self.updates:  # the call consumes their buffers
            arguments = [argument.copy() for argument in arguments]
        result = self.fetch(self.functions["once"](*arguments))
        payload = result.tobytes() if wanted == "result" else b""
        reply(" ".join(map(str, [len(payload), result.dtype, *result.shape])), payload)

    def settle(self) -> None:
        gc.collect()

    def time(self, count: str) -> None:
        seconds, values = self.functions["timed"](int(count), *self.inputs.values())
        self.inputs = dict(zip(self.inputs, values, strict=True))
        reply(seconds)

    def peak(self) -> None:
        """Only NumPy reports its buffers to tracemalloc."""
        tracemalloc.start()
        self.functions["once"](*self.inputs.values())
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        reply(peak + sum(value.nbytes for value in self.inputs.values()))

    def _compile(self) -> dict[str, Any]:
        scope, text = dict(self.scope), self.text
        if self.library == "numexpr" and any(v.dtype == "float32" for v in self.inputs.values()):
            text = narrow_literals(text, scope)
        statements, _, result = text.rpartition("\n")
        names, updated = ", ".join(self.inputs), ", ".join(self.updates)
        call = f"jitted({names}).block_until_ready()"
        if self.updates:
            call = f"{updated}, = jitted({names}); {self.updates[0]}.block_until_ready()"
        code = (JITTED if self.library == "jax" else EAGER).format(
            names=names,
            statements=indent(statements, " " * 4),
            looped=indent(statements, " " * 8),
            result=result,
            returned=f"{updated}," if self.updates else result,
            updates=self.updates,
            call=call,
        )
        exec(code, scope)
        return scope


def main() -> None:
    np.seterr(all="ignore")
    peer = Peer(*sys.argv[1:])
    for line in sys.stdin.buffer:
        command, *arguments = line.decode().split()
        getattr(peer, command)(*arguments)


if __name__ == "__main__":
    main()
