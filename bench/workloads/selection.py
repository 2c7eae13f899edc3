"""Workloads of the class Selection: masks, positions, arranging, and random draws."""

from collections.abc import Callable
from typing import Any

from workload import NOT_TRACED, Array, Idioms, Workload, abbreviate

K, M = 10**3, 10**6


def scaled(
    title: str, inputs: str, cases: list[dict[str, int]], lua: str, numpy: Idioms, **options: Any
) -> list[Workload]:
    """A workload for each set of lengths."""
    return [
        Workload(
            f"{title}, {' x '.join(map(abbreviate, sizes.values()))}",
            inputs,
            sizes,
            lua,
            numpy,
            **options,
        )
        for sizes in cases
    ]


def positions_along(axis: int) -> dict[str, Any]:
    """Options that turn the input i into positions along an axis of a."""

    def prepare(inputs: dict[str, Array]) -> dict[str, Array]:
        return {"i": inputs["i"] % inputs["a"].shape[axis]}

    return {"prepare": prepare, "counted": ("i",)}


def pairs_of_positions(inputs: dict[str, Array]) -> dict[str, Array]:
    return {
        name: inputs[name] % length for name, length in zip("ij", inputs["a"].shape, strict=True)
    }


def below(limit: int) -> Callable[[dict[str, Array]], dict[str, Array]]:
    return lambda inputs: {"c": inputs["c"] % limit}


def drawn(title: str, counts: list[int], lua: str, numpy: str, torch: str) -> list[Workload]:
    """The libraries' streams differ, so only the number of values is compared."""
    return scaled(
        title,
        "a: positive float32[n]",
        [{"n": count} for count in counts],
        f"local n = #a\n#{lua}",
        f"n = len(a)\nlen({numpy})",
        torch=f"n = len(a)\nxp.asarray(len({torch}))",
        jax=NOT_TRACED,
    )


VECTORS = [{"n": 12}, {"n": 10 * K}, {"n": 2 * M}]
MATRICES = [{"rows": 4, "columns": 4}, {"rows": K, "columns": K}]
TABLES = [{"rows": 10, "width": 6, "n": 4}, {"rows": 50 * K, "width": 256, "n": 4 * K}]

MASKS = [
    *scaled("mask", "a: float32[n]; m: bool[n]", VECTORS, "a[m]", "a[m]", jax=NOT_TRACED),
    *scaled(
        "mask of rows",
        "a: float64[n, 3]; m: bool[n]",
        VECTORS[::2],
        "a[m]",
        ("a[m]", "a.compress(m, 0)"),
        torch="a[m]",
        jax=NOT_TRACED,
    ),
    *scaled(
        "mask a number in",
        "a: float32[n]; m: bool[n]",
        VECTORS,
        "a[m] = 0\na",
        "a[m] = 0\na",
        torch="a.masked_fill_(m, 0)",
        jax="a = xp.where(m, 0, a)\na",
        updates=("a",),
    ),
    *scaled(
        "nonzero",
        "m: bool[n]",
        VECTORS,
        "m:nonzero()[1]",
        "m.nonzero()[0]",
        torch="m.nonzero(as_tuple=True)[0]",
        jax=NOT_TRACED,
        positions=True,
    ),
    *scaled(
        "nonzero of a matrix",
        "m: bool[rows, columns]",
        MATRICES,
        "m:nonzero()[2]",
        "m.nonzero()[1]",
        torch="m.nonzero(as_tuple=True)[1]",
        jax=NOT_TRACED,
        positions=True,
    ),
]

POSITIONS = [
    *scaled(
        "positions",
        "a: float32[n]; i: int64[n]",
        VECTORS,
        "a[i]",
        ("a[i]", "a.take(i)"),
        **positions_along(0),
    ),
    *scaled(
        "pairs of positions",
        "a: float32[rows, columns]; i, j: int64[n]",
        [{"rows": 4, "columns": 4, "n": 4}, {"rows": K, "columns": K, "n": M}],
        "a[{i, j}]",
        "a[i, j]",
        prepare=pairs_of_positions,
        counted=("i", "j"),
    ),
    *scaled(
        "take rows",
        "a: float32[rows, width]; i: int64[n]",
        TABLES,
        "a:take(i)",
        "a.take(i, 0)",
        torch="a.index_select(0, i)",
        **positions_along(0),
    ),
    *scaled(
        "take columns",
        "a: float32[rows, width]; i: int64[n]",
        [{"rows": K, "width": K, "n": 500}, {"rows": 200 * K, "width": 10, "n": 3}],
        "a:take(i, 2)",
        "a.take(i, 1)",
        torch="a.index_select(1, i)",
        **positions_along(1),
    ),
    *scaled(
        "take_along_axis",
        "a: float32[rows, columns]; i: int64[rows, columns]",
        MATRICES,
        "a:take_along_axis(i)",
        "xp.take_along_axis(a, i, 1)",
        torch="a.gather(1, i)",
        **positions_along(1),
    ),
    *scaled(
        "write at positions",
        "a: float32[n]; i: int64[n]",
        VECTORS,
        "a[i] = 1\na",
        "a[i] = 1\na",
        torch=("a[i] = 1\na", "a.index_fill_(0, i, 1)"),
        jax="a = a.at[i].set(1)\na",
        updates=("a",),
        **positions_along(0),
    ),
    *scaled(
        "put_along_axis_",
        "a, v: float32[rows, columns]; i: int64[rows, columns]",
        MATRICES,
        "a:put_along_axis_(i, v)",
        "xp.put_along_axis(a, i, v, 1)\na",
        torch="a.scatter_(1, i, v)",
        jax=NOT_TRACED,
        updates=("a",),
        **positions_along(1),
    ),
    *scaled(
        "add_along_axis_",
        "a, v: float32[rows, columns]; i: int64[rows, columns]",
        MATRICES,
        "a:add_along_axis_(i, v)",
        "xp.add.at(a, (xp.arange(len(a))[:, None], i), v)\na",
        torch="a.scatter_add_(1, i, v)",
        jax="a = a.at[xp.arange(len(a))[:, None], i].add(v)\na",
        updates=("a",),
        **positions_along(1),
    ),
    *scaled(
        "index_add_ rows",
        "a: float32[rows, width]; i: int64[n]; v: float32[n, width]",
        TABLES,
        "a:index_add_(i, v)",
        "xp.add.at(a, i, v)\na",
        torch="a.index_add_(0, i, v)",
        jax="a = a.at[i].add(v)\na",
        updates=("a",),
        **positions_along(0),
    ),
    *scaled(
        "index_add_ elements",
        "a: float64[bins]; i: int64[n]; v: float64[n]",
        [{"bins": K, "n": M}],
        "a:index_add_(i, v)",
        "xp.add.at(a, i, v)\na",
        torch="a.index_add_(0, i, v)",
        jax="a = a.at[i].add(v)\na",
        updates=("a",),
        **positions_along(0),
    ),
]

ARRANGING = [
    *scaled("concat", "a, b: float32[n]", VECTORS, "tl.concat {a, b}", "xp.concatenate((a, b))"),
    *scaled(
        "concat columns",
        "a, b: float32[rows, columns]",
        MATRICES,
        "tl.concat({a, b}, 2)",
        "xp.concatenate((a, b), 1)",
    ),
    *scaled("stack", "a, b, c: float32[n]", VECTORS, "tl.stack {a, b, c}", "xp.stack((a, b, c))"),
    *scaled(
        "stack last",
        "a, b, c: float32[n]",
        VECTORS[::2],
        "tl.stack({a, b, c}, 2)",
        "xp.stack((a, b, c), 1)",
    ),
    *scaled("tile", "a: float32[rows, columns]", MATRICES, "a:tile(2, 2)", "xp.tile(a, (2, 2))"),
    *scaled(
        "repeat_each",
        "a: float32[n]",
        VECTORS[::2],
        "a:repeat_each(3)",
        "a.repeat(3)",
        torch="a.repeat_interleave(3)",
    ),
    *scaled(
        "repeat_each by counts",
        "a: float32[n]; c: int64[n]",
        VECTORS[::2],
        "a:repeat_each(c)",
        "a.repeat(c)",
        torch="a.repeat_interleave(c)",
        jax=NOT_TRACED,
        prepare=below(4),
    ),
    *scaled("roll", "a: float32[rows, columns]", MATRICES, "a:roll(1, 2)", "xp.roll(a, 1, 1)"),
    *scaled(
        "pad",
        "a: float32[rows, columns]",
        MATRICES,
        "a:pad(2)",
        "xp.pad(a, 2)",
        torch="xp.nn.functional.pad(a, (2, 2, 2, 2))",
    ),
    *scaled(
        "pad by reflection",
        "a: float32[rows, columns]",
        MATRICES,
        'a:pad(2, {mode = "reflect"})',
        'xp.pad(a, 2, "reflect")',
        torch='xp.nn.functional.pad(a[None], (2, 2, 2, 2), "reflect")[0]',
    ),
]

RANDOM = [
    *drawn(
        "randint",
        [12, M],
        "tl.randint(1, 1000, n)",
        "xp.random.randint(0, 1000, n)",
        "xp.randint(1000, (n,))",
    ),
    *drawn("randperm", [12, M], "tl.randperm(n)", "xp.random.permutation(n)", "xp.randperm(n)"),
    *drawn(
        "multinomial, one draw",
        [12, 50 * K],
        "a:multinomial(1)",
        "xp.random.choice(n, 1, p=a / a.sum())",
        "a.multinomial(1, True)",
    ),
    *drawn(
        "multinomial",
        [50 * K],
        "a:multinomial(n)",
        "xp.random.choice(n, n, p=a / a.sum())",
        "a.multinomial(n, True)",
    ),
    *drawn(
        "multinomial, no repeats",
        [12, 50 * K],
        "a:multinomial(5, {replace = false})",
        "xp.random.choice(n, 5, False, a / a.sum())",
        "a.multinomial(5)",
    ),
]

SELECTION: list[Workload] = MASKS + POSITIONS + ARRANGING + RANDOM
