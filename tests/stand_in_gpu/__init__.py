"""A GPU made of software: it takes the driver's calls, and runs the PTX that it is given on the CPU."""

from stand_in_gpu.driver import StandIn
from stand_in_gpu.scheduler import ORDERS

__all__ = ["ORDERS", "StandIn"]
