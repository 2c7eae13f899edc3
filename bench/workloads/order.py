"""Workloads of the class Order: sorting, searching, order statistics and running totals."""

from typing import Any

import numpy as np
from workload import NOT_TRACED, Array, Workload

from workloads.single import K, M, sized

VECTOR, MATRIX = "a: T[n]", "a: T[rows, columns]"
SHORT_ROWS = "a: T[triples, 3]"
SMALL_AND_LARGE = {"float32": [K, 2 * M], "float64": [2 * M]}


def sorts(title: str, inputs: str, cases: dict[str, list[int]], axis: int = -1) -> list[Workload]:
    """NumPy's default is not stable, and is its quickest for all but narrow integers."""
    numpy = f"xp.sort(a, axis={axis})"
    idioms: Any = (numpy, f"xp.sort(a, axis={axis}, stable=True)") if "uint8" in cases else numpy
    lua = f"a:sort({axis + (axis >= 0)})"
    return sized(title, inputs, cases, lua, idioms, torch=f"a.sort({axis})[0]", jax=numpy)


def argsorts(title: str, inputs: str, cases: dict[str, list[int]]) -> list[Workload]:
    """The peers may use their quicker sorts, which put the few equal floats in any order."""
    floats = all("float" in dtype for dtype in cases)
    numpy = "xp.argsort(a)" if floats else "xp.argsort(a, stable=True)"
    return sized(title, inputs, cases, "a:argsort()", numpy, positions=True, ties=0.05 * floats)


def top(title: str, inputs: str, cases: dict[str, list[int]], k: int) -> list[Workload]:
    numpy = f"xp.sort(xp.partition(a, -{k})[..., -{k}:])[..., ::-1]"
    return sized(title, inputs, cases, f"(a:topk({k}))", numpy, torch=f"a.topk({k})[0]")


def sorted_first(inputs: dict[str, Array]) -> dict[str, Array]:
    return {"a": np.sort(inputs["a"])}


def searches(title: str, inputs: str, cases: dict[str, list[int]]) -> list[Workload]:
    lua, numpy = "a:searchsorted(b)", "xp.searchsorted(a, b)"
    jax = f"{numpy}.astype(int)"
    return sized(title, inputs, cases, lua, numpy, jax=jax, prepare=sorted_first, positions=True)


def running(name: str, over: str, cases: dict[str, list[int]]) -> list[Workload]:
    inputs, axis = {
        "vector": (VECTOR, 0),
        "first axis": (MATRIX, 0),
        "last axis": (MATRIX, 1),
        "axis of 3": (SHORT_ROWS, 1),
    }[over]
    inputs = inputs.replace("T[", "positive T[")
    lua, numpy = f"a:{name}({axis + 1})", f"a.{name}({axis})"
    return sized(f"{name}, {over}", inputs, cases, lua, numpy)


ORDER: list[Workload] = [
    *sorts("sort", VECTOR, {"float32": [12, K, 50 * K, 2 * M], "float64": [K, 2 * M]}),
    *sorts("sort", VECTOR, {"int32": [2 * M], "int16": [2 * M]}),
    *sorts("sort", VECTOR, {"uint8": [2 * M]}),
    *sorts("sort, few values", "a: positive T[n]", {"int64": [2 * M]}),
    *sorts("sort, last axis", MATRIX, {"float32": [10 * K, M]}),
    *sorts("sort, first axis", MATRIX, {"float32": [M]}, axis=0),
    *sorts("sort, axis of 3", SHORT_ROWS, {"float32": [M]}),
    *argsorts("argsort", VECTOR, {"float32": [K, M], "float64": [M]}),
    *argsorts("argsort", VECTOR, {"int64": [M], "uint8": [M]}),
    *argsorts("argsort, last axis", MATRIX, {"float32": [M]}),
    *top("top 10", VECTOR, {"float32": [K, 50 * K, 2 * M]}, 10),
    *top("top 5, last axis", MATRIX, {"float32": [10 * K, 2 * M]}, 5),
    *sized(
        "unique",
        VECTOR,
        {"int64": [K, M], "float32": [M]},
        "a:unique()",
        "xp.unique(a)",
        jax=NOT_TRACED,
    ),
    *sized(
        "unique's counts",
        "a: positive T[n]",
        {"int64": [M]},
        "(select(2, a:unique {counts = true}))",
        "xp.unique(a, return_counts=True)[1]",
        jax=NOT_TRACED,
    ),
    *searches("searchsorted", "a, b: T[n]", {"float32": [K, M], "float64": [M]}),
    *searches("searchsorted in 50", "a: T[50]; b: T[n]", {"float32": [M]}),
    *sized(
        "isin of 100",
        "a: T[n]; b: T[100]",
        {"int64": [K, M], "float32": [M]},
        "a:isin(b)",
        "xp.isin(a, b)",
    ),
    *sized(
        "median", VECTOR, SMALL_AND_LARGE, "a:median()", "xp.median(a)", torch="a.quantile(0.5)"
    ),
    *sized(
        "median, last axis",
        MATRIX,
        {"float32": [M]},
        "a:median(2)",
        "xp.median(a, axis=1)",
        torch="a.quantile(0.5, dim=1)",
    ),
    *sized(
        "quartiles",
        VECTOR,
        {"float64": [K, 2 * M]},
        "a:quantile {0.25, 0.5, 0.75}",
        "xp.quantile(a, xp.asarray([0.25, 0.5, 0.75], dtype=a.dtype))",
    ),
    *sized(
        "histogram",
        VECTOR,
        {"float64": [K, 2 * M]},
        "(a:histogram(64))",
        "xp.histogram(a, 64)[0]",
        torch="a.histc(64).long()",
        jax="xp.histogram(a, 64)[0].astype(int)",
    ),
    *sized(
        "bincount",
        "a: positive T[n]",
        {"int64": [K, 2 * M]},
        "a:bincount()",
        "xp.bincount(a)",
        jax=NOT_TRACED,
        counted=("a",),
    ),
    *running("cumsum", "vector", {"float64": [12, K, 2 * M], "int64": [K, 2 * M]}),
    *running("cumsum", "first axis", {"float32": [2 * M]}),
    *running("cumsum", "last axis", {"float32": [2 * M]}),
    *running("cumsum", "axis of 3", {"float32": [2 * M]}),
    *running("cumprod", "vector", {"float64": [K]}),
    *running("cumprod", "first axis", {"float64": [2 * M]}),
    *sized("diff", VECTOR, SMALL_AND_LARGE, "a:diff()", "xp.diff(a)"),
]
