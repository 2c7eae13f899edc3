"""Checks a library's result against NumPy's, to be sure that both did the same work.

The tolerances allow for other orders of summation. Accuracy is a matter for the tests.
"""

from typing import Any

import numpy as np
from workload import Array, Workload

TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-10}
CHUNK = 1 << 16


def reference(workload: Workload, inputs: dict[str, Array]) -> Array:
    scope: dict[str, Any] = {"xp": np, **inputs}
    scope.update({name: inputs[name].copy() for name in workload.updates})
    statements, _, result = workload.sources("numpy")[0].rpartition("\n")
    with np.errstate(all="ignore"):
        exec(statements, scope)
        return np.asarray(eval(result, scope))


def count_differences(actual: Array, expected: Array) -> int:
    """Floats may differ by a share of their own magnitude, or of their neighbours'."""
    tolerance = TOLERANCES.get(expected.dtype.name)
    if tolerance is None or np.array_equal(actual, expected):
        return int(np.count_nonzero(actual != expected))
    magnitude = np.abs(expected, dtype=np.float64)
    close = np.abs(actual - expected) <= tolerance * (magnitude + magnitude.mean())
    return close.size - int(np.count_nonzero(close))


def disagreement(workload: Workload, library: str, actual: Array, inputs: dict[str, Array]) -> str:
    """How the result is wrong, or "" if it agrees."""
    expected = reference(workload, inputs)
    if actual.shape != expected.shape:
        return f"the shape is {actual.shape}, and NumPy's {expected.shape}"
    if actual.ndim > 0 and actual.dtype != expected.dtype:  # a plain number has no width
        return f"the dtype is {actual.dtype}, and NumPy's {expected.dtype}"
    if workload.positions and library == "tlua":
        actual = actual - 1
    actual, expected = actual.ravel(), expected.ravel()
    wrong = sum(
        count_differences(actual[start : start + CHUNK], expected[start : start + CHUNK])
        for start in range(0, expected.size, CHUNK)
    )
    if wrong > workload.ties * expected.size:
        return f"{wrong:,} of {expected.size:,} values differ from NumPy's"
    return ""
