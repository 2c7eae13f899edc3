"""Workloads of the class Linalg. Where signs are arbitrary, the result is free of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from workload import Array, Idioms, Workload

Inputs = dict[str, Array]


def well_conditioned(inputs: Inputs) -> Inputs:
    """Near a permutation, so that pivoting has rows to swap and the determinant stays in range."""
    a = inputs["a"]
    side = a.shape[-1]
    return {"a": a / (4 * side**0.5) + np.roll(np.eye(side, dtype=a.dtype), side // 2, 0)}


def definite(inputs: Inputs) -> Inputs:
    a = inputs["a"]
    return {"a": a @ a.mT / a.shape[-1] + np.eye(a.shape[-1], dtype=a.dtype)}


def triangular(inputs: Inputs) -> Inputs:
    return {"a": np.linalg.cholesky(definite(inputs)["a"])}


@dataclass(frozen=True)
class Function:
    name: str
    large: int  # the side of its large matrix
    lua: str
    numpy: Idioms
    torch: Idioms = ""
    prepare: Callable[[Inputs], Inputs] = well_conditioned


def alike(
    name: str, large: int, prepare: Callable[[Inputs], Inputs] = well_conditioned
) -> Function:
    return Function(name, large, f"tl.linalg.{name}(a)", f"xp.linalg.{name}(a)", prepare=prepare)


INV, CHOLESKY = alike("inv", 1000), alike("cholesky", 1000, definite)
SOLVE = Function("solve", 1000, "tl.linalg.solve(a, b)", "xp.linalg.solve(a, b)")
QR = Function("qr", 700, "select(2, tl.linalg.qr(a)):square()", "xp.square(xp.linalg.qr(a)[1])")
EIGH = Function("eigh", 500, "(tl.linalg.eigh(a))", "xp.linalg.eigh(a)[0]", prepare=definite)
SVD = Function(
    "svd",
    400,
    "(select(2, tl.linalg.svd(a, {full_matrices = false})))",
    "xp.linalg.svd(a, full_matrices=False)[1]",
)

FUNCTIONS = [
    SOLVE,
    INV,
    alike("det", 1000),
    Function("slogdet", 1000, "select(2, tl.linalg.slogdet(a))", "xp.linalg.slogdet(a)[1]"),
    CHOLESKY,
    Function(
        "solve_triangular",
        1000,
        "tl.linalg.solve_triangular(a, b, {upper = false})",
        "xp.linalg.solve(a, b)",
        "xp.linalg.solve_triangular(a, b, upper=False)",
        triangular,
    ),
    QR,
    EIGH,
    alike("eigvalsh", 500, definite),
    SVD,
    alike("svdvals", 500),
    alike("pinv", 400),
    alike("matrix_rank", 400),
    alike("matrix_norm", 1000),
    Function("matrix_power", 500, "tl.linalg.matrix_power(a, 7)", "xp.linalg.matrix_power(a, 7)"),
    Function(
        "trace", 1000, "tl.linalg.trace(a)", "xp.linalg.trace(a)", "a.diagonal(0, -2, -1).sum(-1)"
    ),
]


def on(f: Function, label: str, dtype: str, axes: str, sizes: dict[str, int]) -> Workload:
    """b has three columns."""
    inputs = f"a: {dtype}[{axes}]"
    if "(a, b" in f.lua:
        inputs += f"; b: {dtype}[{axes.rpartition(', ')[0]}, 3]"
    name = f"{f.name}, {label}"
    return Workload(name, inputs, sizes, f.lua, f.numpy, torch=f.torch, prepare=f.prepare)


def sizes_of(f: Function) -> list[Workload]:
    return [
        on(f, "6x6", "float64", "6, 6", {}),
        on(f, "5K of 4x4", "float64", "count, 4, 4", {"count": 5000}),
        on(f, "side 60", "float64", "n, n", {"n": 60}),
        on(f, f"side {f.large}", "float64", "n, n", {"n": f.large}),
    ]


FLOAT32 = [
    on(f, f"side {f.large} float32", "float32", "n, n", {"n": f.large})
    for f in (SOLVE, INV, CHOLESKY, QR, EIGH, SVD)
]

TALL = [
    Workload(
        f"{f.name}, 20K by 30",
        "a: float64[m, n]",
        {"m": 20_000, "n": 30},
        f.lua,
        f.numpy,
    )
    for f in (QR, SVD)
]

LEAST_SQUARES = [
    Workload(
        f"lstsq, {rows} by {columns}",
        "a: float64[m, n]; b: float64[m, 1]",
        {"m": rows, "n": columns},
        lua="(tl.linalg.lstsq(a, b))",
        numpy="xp.linalg.lstsq(a, b)[0]",
    )
    for rows, columns in ((12, 3), (20_000, 10), (2000, 300))
]

CROSS = [
    Workload(
        f"cross, {label}",
        f"a, b: float64[{axes}]",
        sizes,
        "tl.linalg.cross(a, b)",
        "xp.linalg.cross(a, b)",
    )
    for label, axes, sizes in (("one pair", "3", {}), ("300K pairs", "n, 3", {"n": 300_000}))
]


def tracking(_: Inputs) -> Inputs:
    """The model of examples/06_kalman.lua."""
    return {
        "F": np.eye(6) + 0.1 * np.eye(6, k=3),
        "H": np.eye(3, 6),
        "Q": np.diag([0.0, 0.0, 0.0, 1e-4, 1e-4, 1e-4]),
        "R": 4 * np.eye(3),
        "P0": 100 * np.eye(6),
    }


KALMAN = Workload(
    "Kalman filter, 100 steps",
    "F, Q, P0: float64[6, 6]; H: float64[3, 6]; R: float64[3, 3]; x0: float64[6]; "
    "readings: float64[100, 3]",
    {},
    lua="""
        local x, P, Ft, Ht = x0, P0, F.T, H.T
        for step = 1, #readings do
          x, P = F:matmul(x), F:matmul(P):matmul(Ft) + Q
          local HP = H:matmul(P)
          local K = tl.linalg.solve(HP:matmul(Ht) + R, HP).T
          x, P = x + K:matmul(readings[step] - H:matmul(x)), P - K:matmul(HP)
        end
        x""",
    numpy=(
        """
        x, P, Ft, Ht = x0, P0, F.T, H.T
        for reading in readings:
            x, P = F @ x, F @ P @ Ft + Q
            HP = H @ P
            K = xp.linalg.solve(HP @ Ht + R, HP).T
            x, P = x + K @ (reading - H @ x), P - K @ HP
        x""",
        """
        x, P, Ft, Ht = x0, P0, F.T, H.T
        for reading in readings:
            x, P = F.dot(x), F.dot(P).dot(Ft) + Q
            HP = H.dot(P)
            K = xp.linalg.solve(HP.dot(Ht) + R, HP).T
            x, P = x + K.dot(reading - H.dot(x)), P - K.dot(HP)
        x""",
    ),
    torch="""
        x, P, Ft, Ht = x0, P0, F.T, H.T
        for reading in readings:
            x, P = F @ x, xp.addmm(Q, F @ P, Ft)
            HP = H @ P
            K = xp.linalg.solve(xp.addmm(R, HP, Ht), HP).T
            x, P = xp.addmv(x, K, reading - H @ x), xp.addmm(P, K, HP, alpha=-1)
        x""",
    jax="""
        def step(state, reading):
            x, P = F @ state[0], F @ state[1] @ F.T + Q
            HP = H @ P
            K = xp.linalg.solve(HP @ H.T + R, HP).T
            return (x + K @ (reading - H @ x), P - K @ HP), None
        jax.lax.scan(step, (x0, P0), readings)[0][0]""",
    prepare=tracking,
)

LINALG = [each for f in FUNCTIONS for each in sizes_of(f)]
LINALG += FLOAT32 + TALL + LEAST_SQUARES + CROSS + [KALMAN]
