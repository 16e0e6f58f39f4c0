"""Exact nearest neighbours and neighbour counts in the max norm.

Results equal those of comparing every pair of points in double precision.
"""

from mirobust.neighbors.planes import count_in_planes, count_on_lines
from mirobust.neighbors.points import Points
from mirobust.neighbors.search import Neighbors, count_within, nearest

__all__ = ["Neighbors", "Points", "count_in_planes", "count_on_lines", "count_within", "nearest"]
