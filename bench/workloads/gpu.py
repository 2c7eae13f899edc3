"""The workloads of the GPU benchmark. CuPy runs NumPy's source."""

from dataclasses import replace

from workload import Workload

from .expressions import GELU
from .programs import STENCIL
from .single import K, formula, function, reduction, sized


def classes(large: int) -> dict[str, list[Workload]]:
    """By class. The large ones have about this many elements, and the first is a plain copy."""
    big, tiny = {"float32": [large]}, {"float32": [12, K]}
    side = round(large**0.5)
    # fmt: off
    return {
        "Contiguous": [
            *sized("copy", "a: T[n]", big, "a:clone()", "a.copy()", torch="a.clone()",
                   traffic="copy"),
            *formula("add", "a, b: T[n]", {**big, "float64": [large // 2]}, "a + b", traffic="add"),
            *formula("add row", "a: T[rows, columns]; b: T[columns]", big, "a + b", traffic="copy"),
            *[replace(each, traffic="copy") for each in function("exp", "a: T[n]", big)],
            *sized("sum over all", "a: positive T[n]", big, "a:sum{keepdims = true}",
                   "a.sum(0, keepdims=True)", traffic="read"),
            *reduction("sum", "first axis", big),
            *reduction("max", "last axis", big),
        ],
        "Tiny": [
            *formula("add", "a, b: T[n]", tiny, "a + b"),
            *formula("add scalar", "a: T[n]", {"float32": [K]}, "a + 1.5"),
            *sized("add in place", "a, b: T[n]", {"float32": [K]}, "a:add_(b)", "a += b\na",
                   updates=("a",)),
        ],
        "Transposed": [
            *sized("add transposed", "a: T[rows, columns]; b: T[columns, rows]", big,
                   "a + b.T", "a + b.T"),
            *sized("transposing copy", "a: T[rows, columns]", big,
                   "a.T:clone()", "xp.ascontiguousarray(a.T)", torch="a.T.contiguous()"),
        ],
        "Fused": [
            *formula("a*b + c*d", "a, b, c, d: T[n]", {"float32": [K, large]}, "a * b + c * d"),
            *sized("GELU written out", "x: T[n]", big,
                   GELU.format(tanh="tl.tanh"), GELU.format(tanh="xp.tanh")),
            replace(STENCIL, sizes={"rows": side // 2, "columns": side // 2}),
        ],
    }
    # fmt: on
