"""Workloads of the class Products."""

from workload import Workload

PRODUCTS: list[Workload] = []
