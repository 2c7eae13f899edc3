"""Workloads of one call each: on tiny tensors, add in every layout, other ops and reductions."""

import math
from typing import Any

from workload import Workload, abbreviate

K, M = 10**3, 10**6


def sized(
    title: str, inputs: str, cases: dict[str, list[int]], lua: str, numpy: str, **options: Any
) -> list[Workload]:
    """A workload for each dtype and element count in `cases`.

    In `inputs`, T stands for the dtype, n for the count, and rows and columns for its root.
    `triples` is a third of it.
    """
    workloads = []
    for dtype, counts in cases.items():
        for count in counts:
            side = math.isqrt(count - 1) + 1
            if "rows" in inputs:
                sizes = {"rows": side, "columns": side}
            else:
                sizes = {"triples": count // 3} if "triples" in inputs else {"n": count}
            name = f"{title}, {dtype}, {abbreviate(count)}"
            declared = inputs.replace("T[", f"{dtype}[")
            workloads.append(Workload(name, declared, sizes, lua, numpy, **options))
    return workloads


def formula(
    title: str, inputs: str, cases: dict[str, list[int]], text: str, **options: Any
) -> list[Workload]:
    """An expression that reads the same in every library."""
    return sized(title, inputs, cases, text, text, numexpr=f"evaluate({text!r})", **options)


def function(name: str, inputs: str, cases: dict[str, list[int]]) -> list[Workload]:
    return sized(
        name, inputs, cases, f"a:{name}()", f"xp.{name}(a)", numexpr=f"evaluate('{name}(a)')"
    )


def reduction(name: str, over: str, cases: dict[str, list[int]]) -> list[Workload]:
    inputs, lua_axis, axis = {
        "all": ("a: T[n]", "", None),
        "first axis": ("a: T[rows, columns]", "1", 0),
        "last axis": ("a: T[rows, columns]", "2", 1),
        "axis of 3": ("a: T[triples, 3]", "2", 1),
    }[over]
    if name in ("sum", "mean"):  # so that no total is near 0, where libraries cannot agree
        inputs = inputs.replace("T[", "positive T[")
    arguments = "" if axis is None else f"axis={axis}"
    numpy = f"a.{name}({arguments})"
    torch = {"max": f"a.amax({arguments})", "var": f"a.var(dim={axis}, correction=0)"}
    numexpr = f"{name}(a)" if axis is None else f"{name}(a, {arguments})"
    # numexpr has no other reductions, and its maximum fails on narrow integers.
    in_numexpr = name == "sum" or (name == "max" and all("float" in dtype for dtype in cases))
    return sized(
        f"{name} over {over}", inputs, cases, f"a:{name}({lua_axis})", numpy,
        torch=torch.get(name, numpy),
        numexpr=f"evaluate({numexpr!r})" if in_numexpr else "",
        positions=name == "argmax",
        traffic="" if name == "var" or over == "axis of 3" else "read",
    )  # fmt: skip


# fmt: off
CALLS = [
    Workload("tiny add", "a, b: float32[3, 4]", {}, "a + b", "a + b", numexpr="evaluate('a + b')"),
    Workload("tiny add scalar", "a: float64[n]", {"n": 12}, "a + 1.5", "a + 1.5",
             numexpr="evaluate('a + 1.5')"),
    Workload("tiny 2-D slice", "a: float32[7, 9]", {}, 'a["2:5, 3:7"]', "a[1:5, 2:7]"),
    Workload("tiny row", "a: float32[7, 9]", {}, "a[3]", "a[2]"),
    Workload("tiny sum", "a: positive float32[n]", {"n": 12}, "a:sum()", "a.sum()"),
    Workload("tiny matmul", "a, b: float32[4, 4]", {}, "a:matmul(b)", "a @ b"),
    Workload("tiny element", "a: float64[7, 9]", {}, "a:get(3, 5)", ("a[2, 4]", "a.item(2, 4)"),
             torch="a[2, 4]", jax="a[2, 4]"),
]

ADD = [
    *formula("add", "a, b: T[n]",
             {"float32": [10, K, 100 * K, 2 * M, 20 * M, 50 * M], "float64": [2 * M],
              "int32": [100 * K]},
             "a + b", traffic="add"),
    *formula("add scalar", "a: T[n]", {"float32": [K, 2 * M, 20 * M]}, "a + 1.5", traffic="copy"),
    *formula("add row", "a: T[rows, columns]; b: T[columns]", {"float32": [K, 2 * M]}, "a + b"),
    *formula("add column", "a: T[rows, columns]; b: T[rows, 1]", {"float32": [100 * K, 20 * M]},
             "a + b", traffic="copy"),
    *formula("add short last axis", "a: T[triples, 3]; b: T[3]", {"float32": [100 * K, 2 * M]},
             "a + b"),
    *sized("add transposed", "a: T[rows, columns]; b: T[columns, rows]",
           {"float32": [100 * K, 4 * M]},
           "a + b.T", "a + b.T", numexpr="c = b.T\nevaluate('a + c')"),
    *sized("add stepped", "a, b: T[n]", {"float32": [100 * K, 4 * M]},
           'a["::2"] + b["::2"]', "a[::2] + b[::2]",
           numexpr="c, d = a[::2], b[::2]\nevaluate('c + d')"),
    *formula("add to float64", "a: T[n]; b: float64[n]", {"float32": [100 * K], "int32": [2 * M]},
             "a + b"),
    *sized("add in place", "a, b: T[n]", {"float32": [K, 2 * M, 20 * M]},
           "a:add_(b)", "a += b\na", numexpr="evaluate('a + b', out=a)", updates=("a",),
           traffic="update"),
]

ELEMENTWISE = [
    *formula("mul", "a, b: T[n]", {"float64": [K], "int64": [2 * M]}, "a * b"),
    *formula("div", "a: T[n]; b: positive T[n]", {"float32": [100 * K], "float64": [20 * M]},
             "a / b", traffic="add"),
    *sized("compare", "a, b: T[n]", {"float32": [2 * M], "int32": [100 * K]},
           "a:lt(b)", "a < b", numexpr="evaluate('a < b')"),
    *sized("where", "a, b: T[n]; mask: bool[n]", {"float32": [2 * M], "float64": [K]},
           "tl.where(mask, a, b)", "xp.where(mask, a, b)", numexpr="evaluate('where(mask, a, b)')"),
    *sized("cast to float32", "a: T[n]", {"uint8": [20 * M], "float64": [100 * K]},
           'a:astype("float32")', "a.astype(xp.float32)", torch="a.float()"),
    *sized("cast to int32", "a: T[n]", {"float32": [2 * M]},
           'a:astype("int32")', "a.astype(xp.int32)", torch="a.int()"),
    *function("exp", "a: T[n]", {"float32": [K, 2 * M], "float64": [100 * K]}),
    *function("log", "a: positive T[n]", {"float32": [100 * K], "float64": [2 * M]}),
    *function("tanh", "a: T[n]", {"float32": [2 * M], "float64": [100 * K]}),
    *function("sin", "a: T[n]", {"float32": [2 * M], "float64": [K]}),
    *function("sqrt", "a: positive T[n]", {"float32": [20 * M], "float64": [100 * K]}),
    *sized("pow", "a: positive T[n]; b: T[n]", {"float32": [100 * K]},
           "a ^ b", "a ** b", numexpr="evaluate('a ** b')"),
    *sized("pow 3", "a: T[n]", {"float64": [2 * M]},
           "a ^ 3", "a ** 3", numexpr="evaluate('a ** 3')"),
    *formula("floor divide by scalar", "a: T[n]", {"int32": [2 * M]}, "a // 7"),
    *formula("modulo", "a: T[n]; b: positive T[n]", {"int64": [100 * K]}, "a % b"),
]

REDUCTIONS = [
    *reduction("sum", "all", {"float32": [K, 20 * M], "float64": [100 * K], "int32": [2 * M]}),
    *reduction("sum", "first axis", {"float32": [2 * M]}),
    *reduction("sum", "last axis", {"float32": [2 * M], "int64": [100 * K]}),
    *reduction("sum", "axis of 3", {"float32": [2 * M]}),
    *reduction("mean", "first axis", {"float64": [20 * M]}),
    *reduction("mean", "last axis", {"float32": [K]}),
    *reduction("mean", "axis of 3", {"float64": [100 * K]}),
    *reduction("max", "all", {"float32": [2 * M]}),
    *reduction("max", "first axis", {"int32": [100 * K]}),
    *reduction("max", "last axis", {"float32": [20 * M]}),
    *reduction("max", "axis of 3", {"uint8": [2 * M]}),
    *reduction("argmax", "all", {"float32": [2 * M]}),
    *reduction("argmax", "first axis", {"float32": [100 * K]}),
    *reduction("argmax", "last axis", {"float64": [2 * M]}),
    *reduction("argmax", "axis of 3", {"float32": [100 * K]}),
    *reduction("var", "all", {"float64": [2 * M]}),
    *reduction("var", "first axis", {"float32": [2 * M]}),
    *reduction("var", "last axis", {"float32": [100 * K]}),
]
# fmt: on
