"""Arrays in, nats out."""

from mirobust.estimators.api import Estimate, estimate
from mirobust.estimators.entropy import entropy
from mirobust.estimators.methods import METHODS, Method, register

__all__ = ["METHODS", "Estimate", "Method", "entropy", "estimate", "register"]
