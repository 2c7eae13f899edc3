"""Workloads of the class Order."""

from workload import Workload

ORDER: list[Workload] = []
