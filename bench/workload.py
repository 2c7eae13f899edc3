"""What a workload is, and how its shapes and random inputs follow from a seed."""

import math
import random
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Idioms = str | tuple[str, ...]
NOT_TRACED = ("",)  # for results whose shape JAX cannot know, and draws that it would drop

DECLARATION = re.compile(r"([\w, ]+): (positive )?(\w+)\[([\w, ]+)\]")


@dataclass(frozen=True)
class Input:
    name: str
    dtype: str
    shape: tuple[int, ...]
    positive: bool

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


@dataclass(frozen=True)
class Workload:
    """One computation, in each library's words.

    `inputs` reads like "a, b: float32[rows, 3]; c: positive int32[3]". A named length is drawn
    from within a tenth of its entry in `sizes`.

    A source is any number of statements, then a last line that gives the result. In Python, `xp`
    is the library's array namespace. A peer with several idioms is credited with its fastest.
    """

    name: str
    inputs: str
    sizes: dict[str, int]
    lua: str
    numpy: Idioms
    torch: Idioms = field(default="", kw_only=True)  # NumPy's source by default
    jax: Idioms = field(default="", kw_only=True)  # likewise
    numexpr: Idioms = field(default="", kw_only=True)  # left out by default
    # The inputs that it overwrites, the result first. JAX is given their buffers.
    updates: tuple[str, ...] = field(default=(), kw_only=True)
    # The result holds positions, which Lua counts from 1.
    positions: bool = field(default=False, kw_only=True)
    # Gives new values for some inputs from the random ones, such as a matrix that has an inverse.
    prepare: Callable[[dict[str, Array]], dict[str, Array]] | None = field(
        default=None, kw_only=True
    )
    # The inputs that hold positions, to which 1 is added for Lua.
    counted: tuple[str, ...] = field(default=(), kw_only=True)
    # The share of elements that rounding may tip to another answer.
    ties: float = field(default=0.0, kw_only=True)
    # The loop of memory_limit.c that moves data in the same pattern.
    traffic: str = field(default="", kw_only=True)

    def sources(self, library: str) -> list[str]:
        """The ways to write it for a library: none if the library cannot express it."""
        idioms = {
            "tlua": self.lua,
            "numpy": self.numpy,
            "cupy": self.numpy,
            "torch": self.torch or self.numpy,
            "jax": self.jax or self.numpy,
            "numexpr": self.numexpr,
        }[library]
        texts = (idioms,) if isinstance(idioms, str) else idioms
        return [dedent(text).strip() for text in texts if text]

    def prepared(self, inputs: dict[str, Array]) -> dict[str, Array]:
        changed = self.prepare(inputs) if self.prepare else {}
        return inputs | {name: np.ascontiguousarray(array) for name, array in changed.items()}

    def as_given(self, library: str, inputs: dict[str, Array]) -> dict[str, Array]:
        return inputs | {name: inputs[name] + 1 for name in self.counted if library == "tlua"}

    def draw(self, seed: int) -> list[Input]:
        """Its inputs' shapes, which do not depend on what other workloads there are."""
        generator = random.Random(f"{seed} {self.name}")
        lengths = {name: draw_length(size, generator) for name, size in self.sizes.items()}
        inputs = []
        for declaration in self.inputs.split("; "):
            match = DECLARATION.fullmatch(declaration)
            if not match:
                raise ValueError(f"{self.name}: cannot read the inputs {declaration!r}")
            names, positive, dtype, axes = match.groups()
            shape = tuple(lengths.get(axis) or int(axis) for axis in axes.split(", "))
            inputs += [Input(name, dtype, shape, bool(positive)) for name in names.split(", ")]
        return inputs


def draw_length(size: int, generator: random.Random) -> int:
    length = round(size * generator.uniform(0.9, 1.1))
    while length % 8 == 0 or length % 10 == 0:
        length += 1
    return length


def abbreviate(count: int) -> str:
    """2000000 as "2M"."""
    for unit, suffix in ((10**6, "M"), (10**3, "K")):
        if count >= unit:
            return f"{count / unit:g}{suffix}"
    return str(count)


class RandomData:
    """Values for inputs. Workloads share long random streams, which are slow to make."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.streams: dict[str, Array] = {}

    def values(self, inputs: list[Input]) -> dict[str, Array]:
        return {each.name: self.take(each, slot) for slot, each in enumerate(inputs)}

    def take(self, wanted: Input, slot: int) -> Array:
        key = f"{wanted.dtype} {wanted.positive} {slot}"
        count = math.prod(wanted.shape)
        if key not in self.streams or self.streams[key].size < count:
            generator = np.random.default_rng([self.seed, zlib.crc32(key.encode())])
            self.streams[key] = draw_values(wanted, count, generator)
        return self.streams[key][:count].reshape(wanted.shape)


def draw_values(wanted: Input, count: int, generator: np.random.Generator) -> Array:
    dtype: Any = np.dtype(wanted.dtype)
    values: Array
    if dtype.kind == "b":
        values = generator.random(count) < 0.5
    elif dtype.kind == "f" and wanted.positive:
        values = (generator.random(count, np.promote_types(dtype, "float32")) + 0.5).astype(dtype)
    elif dtype.kind == "f":
        values = generator.standard_normal(count, np.promote_types(dtype, "float32")).astype(dtype)
    elif wanted.positive:
        values = generator.integers(1, 100, count, dtype)
    else:
        limits = np.iinfo(dtype)
        low, high = max(limits.min, -(10**6)), min(limits.max, 10**6)
        values = generator.integers(low, high, count, dtype, endpoint=True)
    return values
