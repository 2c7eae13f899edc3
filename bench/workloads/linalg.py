"""Workloads of the class Linalg."""

from workload import Workload

LINALG: list[Workload] = []
