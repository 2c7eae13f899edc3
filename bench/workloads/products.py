"""Matrix products of every shape, contractions and convolution."""

from typing import Any

from workload import Workload


def product(title: str, inputs: str, sizes: dict[str, int], lua: str, numpy: str) -> Workload:
    return Workload(f"matmul, {title}", inputs, sizes, lua, numpy)


def square(dtype: str, side: int) -> Workload:
    inputs, sizes = f"a: {dtype}[m, k]; b: {dtype}[k, n]", dict.fromkeys("mkn", side)
    return product(f"{dtype}, {side}³", inputs, sizes, "a:matmul(b)", "a @ b")


def einsum(subscripts: str, inputs: str, sizes: dict[str, int]) -> Workload:
    call = f"einsum('{subscripts}', {', '.join('abc'[: subscripts.count(',') + 1])}"
    return Workload(
        f"einsum {subscripts}, {'×'.join(map(str, sizes.values()))}", inputs, sizes,
        f"tl.{call})", (f"xp.{call})", f"xp.{call}, optimize=True)"), torch=f"xp.{call})",
    )  # fmt: skip


def in_sizes(title: str, inputs: str, sides: list[int], lua: str, *peers: Any) -> list[Workload]:
    """A workload for each value of n. The peers are NumPy, and PyTorch if it differs."""
    return [
        Workload(f"{title}, n = {n:,}", inputs, {"n": n}, lua, peers[0], torch=peers[-1])
        for n in sides
    ]


PRODUCTS = [
    *(square("float32", side) for side in (30, 130, 400, 2300)),
    *(square("float64", side) for side in (130, 1000)),
    square("int32", 200),
    product(
        "transposed and sliced", "a: float32[k, m]; b: float32[n, k]", dict.fromkeys("mkn", 600),
        'a["2:"].T:matmul(b[":, 2:"].T)', "a[1:].T @ b[:, 1:].T",
    ),
    product(
        "a matrix by a vector", "a: float32[m, k]; b: float32[k]", {"m": 3000, "k": 3000},
        "a:matmul(b)", "a @ b",
    ),
    product(
        "8 rows by a matrix", "a: float32[8, k]; b: float32[k, n]", {"k": 800, "n": 3000},
        "a:matmul(b)", "a @ b",
    ),
    product(
        "1M points by 3×3", "a: float64[n, 3]; b: float64[3, 3]", {"n": 10**6},
        "a:matmul(b)", "a @ b",
    ),
    product("a Gram matrix", "a: float64[n, 12]", {"n": 200_000}, "a.T:matmul(a)", "a.T @ a"),
    product(
        "20K of 4×4", "a, b: float64[n, 4, 4]", {"n": 20_000}, "a:matmul(b)", "a @ b",
    ),
    *in_sizes("dot", "a, b: float64[n]", [100, 10**6], "a:dot(b)", "a @ b"),
    *in_sizes("outer", "a, b: float32[n]", [10, 1500], "a:outer(b)", "xp.outer(a, b)"),
    *in_sizes(
        "vecdot", "a, b: float32[n, n]", [10, 1500], "a:vecdot(b)", "xp.vecdot(a, b)",
        ("xp.linalg.vecdot(a, b)", "xp.einsum('ij,ij->i', a, b)"),
    ),
    *in_sizes(
        "tensordot", "a, b: float32[n, n, n]", [4, 90], "a:tensordot(b, {{1, 3}, {3, 2}})",
        "xp.tensordot(a, b, ((0, 2), (2, 1)))",
    ),
    einsum("ij,jk->ik", "a, b: float64[n, n]", {"n": 5}),
    einsum("bqhd,bkhd->bhqk", "a, b: float32[8, n, 12, 64]", {"n": 130}),
    einsum("ij,jk,k->i", "a, b: float64[n, n]; c: float64[n]", {"n": 500}),
    *in_sizes(
        "convolve by 9", "a: float64[n]; b: float64[9]", [100, 10**6], "a:convolve(b)",
        "xp.convolve(a, b)", "xp.conv1d(a[None], b.flip(0)[None, None], padding=8)[0]",
    ),
    *in_sizes(
        "convolve by 500", "a: float32[n]; b: float32[500]", [10**5], "a:convolve(b)",
        "xp.convolve(a, b)", "xp.conv1d(a[None], b.flip(0)[None, None], padding=499)[0]",
    ),
]  # fmt: skip
