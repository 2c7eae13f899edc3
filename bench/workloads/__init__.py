"""Every workload, by class, and the goal for each class."""

import math
from dataclasses import dataclass

from workload import Workload

from . import expressions, linalg, order, products, programs, selection, single

CLASSES: dict[str, list[Workload]] = {
    "Calls": single.CALLS,
    "Add": single.ADD,
    "Single ops": single.ELEMENTWISE + single.REDUCTIONS,
    "Expressions": expressions.EXPRESSIONS,
    "Programs": programs.PROGRAMS,
    "Selection": selection.SELECTION,
    "Order": order.ORDER,
    "Products": products.PRODUCTS,
    "Linalg": linalg.LINALG,
}


@dataclass(frozen=True)
class Goal:
    """How many times faster tlua should be, as a geometric mean over a class."""

    eager: float  # than the fastest of NumPy, PyTorch and numexpr
    jit: float  # than jax.jit


GOALS = {
    "Calls": Goal(3, 10),
    "Add": Goal(2, 2),
    "Single ops": Goal(2, 2),
    "Expressions": Goal(4, 1.25),
    "Programs": Goal(2, 1.25),
    "Selection": Goal(2, 1.25),
    "Order": Goal(2, 1.25),
    "Products": Goal(2, 1.25),
    "Linalg": Goal(2, 1.25),
}


def counted_in(name: str) -> list[Workload]:
    """The workloads behind a class's figure. An add of 1,000 elements or more is a single op."""
    if name != "Single ops":
        return CLASSES[name]
    return [add for add in single.ADD if math.prod(add.sizes.values()) >= 1000] + CLASSES[name]
