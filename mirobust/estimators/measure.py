"""From a Dataset to a value with its error bar and notes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal

import numpy as np

from mirobust import threads as threading
from mirobust.arrays import Floats, Ints
from mirobust.data.dataset import FEWEST_GROUPS, Dataset
from mirobust.data.labels import classes_of
from mirobust.data.lagged import by_group, with_past
from mirobust.data.repeats import rows_without_repeats
from mirobust.data.ties import with_exact_ties
from mirobust.errors import MirobustError, check_whole, spelt_as, suggest
from mirobust.estimators.methods import METHODS, Method
from mirobust.estimators.notes import listed, neighbor_notes, result_notes
from mirobust.estimators.options import check_options
from mirobust.estimators.readable import best_accuracy, entropy_of, equivalent_correlation
from mirobust.estimators.run import Run
from mirobust.inference.serial import decorrelating_step

MAX_PERMUTATIONS = 1_000_000
MAX_LAGS = 100


@dataclass(frozen=True)
class Estimate:
    """A mutual information and what is known about it."""

    value: float
    """In nats. Sampling noise can take it a little below 0."""
    method: str
    n: int
    """The rows used."""
    stderr: float | None = None
    """In nats, if asked for. It covers sampling noise, not bias."""
    p_value: float | None = None
    notes: tuple[str, ...] = ()
    """Reasons to doubt the value."""
    view: str | None = None
    """What `robust` reduced the data to, and how it measured there."""
    x_columns: tuple[str, ...] = ()
    """The columns of x that `robust` found to matter."""
    y_columns: tuple[str, ...] = ()
    history: int | None = None
    """From `transfer_entropy`: how many of the target's previous rows it conditioned on."""
    pointwise: Floats | None = field(default=None, repr=False, compare=False)
    """From `robust`: a term for each row that it used, whose mean is the value."""
    rows: Ints | None = field(default=None, repr=False, compare=False)
    """The position in the data of the row that each of those terms belongs to."""
    class_shares: tuple[float, ...] = field(default=(), repr=False)
    """If y is one label and nothing is given, the share of each of its classes."""

    @property
    def correlation(self) -> float:
        """That of a normal pair with the same information."""
        return equivalent_correlation(self.value)

    @property
    def entropy(self) -> float | None:
        """For a label y, the most that there is to tell of it, in nats."""
        return entropy_of(self.class_shares) if self.class_shares else None

    @property
    def share(self) -> float | None:
        """For a label y, the part of its entropy that x accounts for, from 0 to 1."""
        return min(max(self.value / entropy, 0), 1) if (entropy := self.entropy) else None

    @property
    def best_accuracy(self) -> float | None:
        """For a label y, Fano's bound on any classifier, if the estimate were the truth."""
        return best_accuracy(self.value, self.class_shares) if self.class_shares else None

    def __float__(self) -> float:
        return self.value


def measure(
    data: Dataset,
    /,
    *,
    method: str = "robust",
    k: int | None = None,
    stderr: bool = False,
    permutations: int = 0,
    lags: int = 0,
    thin: int | Literal["auto"] = 1,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Estimate:
    """`estimate` on a Dataset. Python, the commands, configs and the analyses all end here."""
    check_whole("permutations", permutations, 0, MAX_PERMUTATIONS)
    with threading.limit(threads if threads is None else check_whole("threads", threads, 1)):
        method, run = start(data, method, k, lags, thin, **options)
        error = run.stderr() if stderr else None
        significance = run.p_value(permutations, progress) if permutations else None
    return estimate_of(method, run, error, significance)


def estimate_of(
    method: str, run: Run, stderr: float | None, p_value: float | None = None
) -> Estimate:
    fit, data = run.fit, run.recorded
    pointwise, rows, shares = None, None, ()
    if fit.pointwise is not None and len(fit.pointwise) == data.size:
        places = np.arange(data.size) if data.places is None else data.places
        order = places.argsort()
        pointwise, rows = fit.pointwise[order] + (fit.value - fit.pointwise.mean()), places[order]
    if data.y.is_label == (True,) and not data.given.width:
        sizes = np.bincount(classes_of(data.y.values.T)[0], data.weights)
        shares = tuple((sizes / sizes.sum()).tolist())
    return Estimate(
        fit.value,
        method,
        run.data.size,
        stderr,
        p_value,
        (*run.notes, *fit.notes, *result_notes(run.data, fit)),
        fit.view,
        fit.x_columns,
        fit.y_columns,
        pointwise=pointwise,
        rows=rows,
        class_shares=shares,
    )


def start(
    data: Dataset,
    /,
    method: str,
    k: int | None = None,
    lags: int = 0,
    thin: int | Literal["auto"] = 1,
    **options: Any,
) -> tuple[str, Run]:
    """The method's proper name, and its run on the rows and columns that count."""
    if k is not None:
        options["k"] = int(k) if isinstance(k, np.integer) else k
    method, chosen = method_named(method, options, conditional=data.given.width > 0 or lags != 0)
    check_whole("lags", lags, 0, MAX_LAGS)
    if k is not None and chosen.builtin:
        check_whole("k", k, 1)
    if thin != "auto" and not (isinstance(thin, Integral) and thin >= 1):
        raise MirobustError(f"thin must be 'auto' or a whole number of at least 1, not {thin!r}.")
    if data.weights is not None and not chosen.guarded:
        raise MirobustError(f"Method {method!r} takes no weights. Method 'robust' does.")
    notes = list(data.notes)
    data = _chosen_rows(data, lags, thin, notes)
    if data.groups is not None:
        data = _with_useful_groups(data, chosen, notes)
    data = _screened(data, chosen, notes)
    run = Run(data, chosen, options)
    if chosen.textbook and data.x.width and data.y.width:
        run.notes += neighbor_notes(data, standardized=options.get("standardize", False))
    run.notes[:0] = notes
    return method, run


def method_named(
    name: str, options: dict[str, Any], *, conditional: bool = False
) -> tuple[str, Method]:
    """The method's proper name and the method, if it takes these options."""
    name = spelt_as(str(name), METHODS)
    if name not in METHODS:
        raise MirobustError(f"There is no method {name!r}. {suggest(name, METHODS)}")
    method = METHODS[name]
    check_options(name, method.function, options, typed=method.builtin)
    if conditional and not method.conditional:
        able = listed(other for other in METHODS if METHODS[other].conditional)
        raise MirobustError(f"Method {name!r} cannot condition (given, lags). These can: {able}.")
    return name, method


def _chosen_rows(data: Dataset, lags: int, thin: int | str, notes: list[str]) -> Dataset:
    if lags:  # Before any row goes, so that "previous" keeps its meaning.
        data = with_past(data, lags)
    if thin != 1 and data.size > 1:
        data = by_group(data)
        step = decorrelating_step(data) if isinstance(thin, str) else thin
        if step > 1:
            data = data.rows(slice(None, None, step))
            notes.append(f"One row in {step} was kept.")
    if data.size < 2:
        raise MirobustError(f"At least 2 rows are needed, and there are {data.size}.")
    return data


def _screened(data: Dataset, method: Method, notes: list[str]) -> Dataset:
    """Refuse identifiers, note repeated rows and set constant columns aside."""
    if method.guarded:
        data = with_exact_ties(data)
    distinct = data.profile.distinct
    if min(distinct) == data.size and not any(data.is_label):
        return data
    for name, count, is_label in zip(data.names, distinct, data.is_label, strict=True):
        if is_label and count > max(data.size / 2, 2):
            raise MirobustError(
                f"Column {name!r} has {count:,} different labels in {data.size:,} rows. Labels "
                "that hardly repeat cannot show dependence: leave out an identifier, and pass "
                "measurements as numbers."
            )
    # A subject's rows may well agree, and allowing for the groups deals with that.
    if data.groups is None and (kept := rows_without_repeats(data)) is not None:
        effect = "were counted once" if method.guarded else "inflate this method's estimate"
        notes.append(f"{data.size - len(kept):,} repeated rows (exact duplicates) {effect}.")
        if method.guarded:
            data = _merged_rows(data, kept)
    if method.guarded and any(data.given.is_label):
        data = _without_lone_classes(data, notes)
    if constant := [name for name, count in zip(data.names, distinct, strict=True) if count == 1]:
        notes.append(f"A constant column adds nothing and was left out: {listed(constant)}.")
    return data.without_constants()


def _merged_rows(data: Dataset, kept: Ints) -> Dataset:
    """The kept rows, which take over the weights of their repeats."""
    if data.weights is None:
        return data.rows(kept)
    same = classes_of(data.values)[0]
    each = np.bincount(same, data.weights) / np.bincount(same[kept])
    return replace(data.rows(kept), weights=each[same[kept]])


def _without_lone_classes(data: Dataset, notes: list[str]) -> Dataset:
    """A row that is alone in a given class can say nothing of what happens within it."""
    labels = data.given.values.T[list(data.given.is_label)].astype(np.intp)
    is_alone = np.any([np.bincount(codes)[codes] == 1 for codes in labels], axis=0)
    if is_alone.any():
        notes.append(f"{is_alone.sum():,} rows were left out because no other has their class.")
    return data.rows(~is_alone) if is_alone.any() else data


def _with_useful_groups(data: Dataset, method: Method, notes: list[str]) -> Dataset:
    """Without groups that hold one row each, or that are too few to compare."""
    assert data.groups is not None
    count = len(np.unique(data.groups))
    if count < FEWEST_GROUPS and not data.independent:
        notes.append(
            f"{count} groups are too few to tell what holds for a new one, so the value is that of "
            "these groups together. To measure within them, pass them as given (--given)."
        )
        return replace(by_group(data) if method.guarded else data, groups=None)
    return replace(data, groups=None) if data.independent or count == data.size else data
