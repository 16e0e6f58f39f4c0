"""What a candidate measures, and the rule that chooses between two measurements."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from mirobust.arrays import Floats
from mirobust.estimators.robust import tuning
from mirobust.inference.pointwise import standard_error, standard_errors, z_score


class Kind(Enum):
    """How a measurement errs, which sets the lead that it needs."""

    PARAMETRIC = auto()
    """Few parameters, so little noise."""
    PREDICTIVE = auto()
    """A held-out log-likelihood, which can hardly be lucky."""
    FLEXIBLE = auto()
    """Close to unbiased, and noisy."""
    CRITIC = auto()
    """Flexible, and from the network, which tends to fall short."""


class Measurement(NamedTuple):
    pointwise_mi: Floats
    """A term for each row, in nats. Their mean is the value, and their spread gives its error."""
    kind: Kind
    description: str
    columns: set[int]
    """The positions of the columns that it draws on."""
    bias_allowance: float = 0.0
    """How far above the truth its estimator is known to read."""
    at_ceiling: bool | None = None
    """Whether it can resolve no more. None leaves that to the resolution of ranks."""
    sources: frozenset[str] = frozenset()
    """The names of the candidates that have a share in it."""
    shortfall: Callable[[], float] = float
    """The nats that its model is seen to leave out. Only `audit` asks, so it is found on demand."""

    @classmethod
    def nothing(cls, size: int, description: str) -> "Measurement":
        return cls(np.zeros(size), Kind.PARAMETRIC, description, set())

    @property
    def value(self) -> float:
        return float(self.pointwise_mi.mean())

    @property
    def is_clear(self) -> bool:
        return z_score(self.pointwise_mi) > tuning.CLEAR


class Blend(NamedTuple):
    """Î + w·(Î′ − Î), with w = clip((z − margin) / handover, 0, 1).

    z is the challenger's lead, less its bias allowance, in standard errors of the paired
    difference. Taking the larger value would take its luck too, and a threshold would make the
    value jump. The terms lie along the last axis, so many contests can be held at once.
    """

    current: Floats
    gain: Floats
    weight: Floats
    slope: Floats
    """In Î′, by the delta method: luck moves the weight too, which widens the spread."""

    @classmethod
    def of(
        cls, current: Floats, challenger: Floats, kind: Kind, extra_bias: Any, is_parametric: Any
    ) -> "Blend":
        """`kind` is the challenger's, and `is_parametric` tells of the current terms."""
        gain = challenger - current
        lead, error = gain.mean(axis=-1), standard_errors(gain) + 1e-12
        margin, handover = _hurdle(current, is_parametric, kind, error)
        weight = np.clip(((lead - np.maximum(extra_bias, 0)) / error - margin) / handover, 0, 1)
        slope = np.minimum(weight + lead / error / handover, tuning.STEEPEST_SLOPE)
        return cls(current, gain, weight, np.where(weight % 1, slope, weight))

    @property
    def terms(self) -> Floats:
        shift = (self.weight - self.slope) * self.gain.mean(axis=-1)
        return self.current + shift[..., None] + self.slope[..., None] * self.gain


def blend_by_paired_z(current: Measurement, challenger: Measurement) -> Measurement:
    extra_bias = challenger.bias_allowance - current.bias_allowance
    terms = current.pointwise_mi, challenger.pointwise_mi
    blend = Blend.of(*terms, challenger.kind, extra_bias, current.kind is Kind.PARAMETRIC)
    if not 0 < (weight := float(blend.weight)) < 1:
        return challenger if weight >= 1 else current
    return (challenger if weight > 0.5 else current)._replace(
        pointwise_mi=blend.terms,
        bias_allowance=current.bias_allowance + weight * extra_bias,
        sources=current.sources | challenger.sources,
    )


def _hurdle(current: Floats, is_parametric: Any, kind: Kind, error: Floats) -> tuple[Any, float]:
    """The margin and the handover. The more luck a challenger can have, the more it must lead."""
    if kind is Kind.PREDICTIVE:
        return 0.0, tuning.HANDOVER / 2
    own_error = standard_errors(current) + 1e-12
    # Normal data ends in a parametric measurement that is right, which noise must not displace.
    is_guarded = is_parametric & (kind is not Kind.PARAMETRIC)
    is_guarded = is_guarded | (current.mean(axis=-1) <= tuning.CLEAR * own_error)
    margin = np.clip(error / own_error, tuning.MARGIN, tuning.GUARDED_MARGIN)
    return np.where(is_guarded, tuning.GUARDED_MARGIN, margin), tuning.HANDOVER


def as_given(found: Measurement) -> Measurement:
    """From the values, a lead that is lost in the error bar is not worth the lost invariance."""
    allowance = found.bias_allowance + tuning.VALUES_ALLOWANCE * standard_error(found.pointwise_mi)
    return found._replace(bias_allowance=allowance)


def total(parts: list[Measurement]) -> Measurement:
    """The information of independent groups of columns, which adds up."""
    described = "; ".join(dict.fromkeys(part.description for part in parts))
    return Measurement(
        np.sum([part.pointwise_mi for part in parts], axis=0),
        Kind.PARAMETRIC if parts[1:] else parts[0].kind,
        f"a sum over {len(parts)} independent groups: {described}" if parts[1:] else described,
        set[int]().union(*(part.columns for part in parts)),
        sum(part.bias_allowance for part in parts),
        any(part.at_ceiling for part in parts),
        frozenset[str]().union(*(part.sources for part in parts)),
        lambda: sum(part.shortfall() for part in parts),
    )


def within_bounds(value: Floats | float, stderr: Floats | float, entropy: Floats | float) -> Floats:
    """At most a label's entropy, and below 0 by no more than sampling noise.

    The cells of a balanced design are more even than chance, which reads far below 0.
    """
    return np.where(value < -tuning.CLEAR * stderr, 0.0, np.minimum(value, entropy))
