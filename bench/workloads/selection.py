"""Workloads of the class Selection."""

from workload import Workload

SELECTION: list[Workload] = []
