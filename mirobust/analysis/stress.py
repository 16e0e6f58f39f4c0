"""The audit's tests: changes to a sample that leave its true mutual information as it is."""

from typing import Any, NamedTuple

from mirobust.data.dataset import Dataset
from mirobust.estimators import METHODS
from mirobust.inference.dependence import dependence_of

AS_GIVEN = "as given"
LOWER_BOUND = "robust"  # Where it errs, it errs low.
NOISE_COLUMNS = 10
# An estimator meets up to nine changes, and chance alone should almost never fail it.
STANDARD_ERRORS = 3
NEGLIGIBLE_NATS = 0.01
_COPIES = 3
_ROWS_FOR_A_QUARTER = 400
_LNC_MOST_COLUMNS = 10  # It takes an eigendecomposition for each row.


class Change(NamedTuple):
    name: str
    cause: str
    """Completes the sentence "... takes it from 0.2 to 0.5"."""
    steps: list[dict[str, Any]]


def stress_tests(data: Dataset) -> dict[str, list[Change]]:
    """Each test's changes. A test has none if it cannot alter this dataset."""
    numeric = [side.is_label.count(False) for side in (data.x, data.y)]
    scaling = [
        # A table that already has mixed units shows its fault only once they are evened out.
        Change("equal units", "giving the columns equal units", [{"kind": "standardize"}]),
        Change("mixed units", "giving each column its own unit", [{"kind": "rescale"}]),
    ]
    monotone = [
        Change(name, cause, [{"kind": "warp", "shape": shape, "side": "both"}])
        for name, cause, shape in [
            ("skewed", "skewing each column", "lognormal"),
            ("ranks", "replacing values by their ranks", "uniform"),
        ]
    ]
    mixed = [side for side, count in zip("xy", numeric, strict=True) if count > 1]
    mixing = Change(
        "mixed columns", "mixing the columns", [{"kind": "mix", "side": side} for side in mixed]
    )
    copied = list(range((data.x.width + 1) // 2))[:5]
    copies = Change(
        "copied columns", "copying columns", [{"kind": "copy", "columns": copied, "count": _COPIES}]
    )
    noise = Change(
        f"{NOISE_COLUMNS} noise columns",
        f"adding {NOISE_COLUMNS} columns of noise",
        # Shuffled labels would multiply the classes until no two rows share one.
        [
            {
                "kind": "noise",
                "count": NOISE_COLUMNS,
                "like": "normal" if any(data.x.is_label) else "data",
            }
        ],
    )
    rows = [
        Change(f"{part} the rows", f"using {part} the rows", [fewer_rows(data, fraction=f)])
        for part, f in [("half", 0.5), ("a quarter of", 0.25)]
        if f >= _smallest_share(data)
    ]
    return {
        "scaling": scaling if any(numeric) else [],
        "monotone": monotone if any(numeric) else [],
        "mixing": [mixing] if mixed else [],
        "copies": [copies],
        "noise": [noise],
        "rows": rows,
    }


def fewer_rows(data: Dataset, **size: float) -> dict[str, Any]:
    """Rows at random would hide a series' memory, and leave its chance agreement."""
    is_series = data.groups is None and not data.independent and dependence_of(data, data)
    return {"kind": "subsample", **size} | ({"consecutive": True} if is_series else {})


def suitable_methods(data: Dataset) -> tuple[list[str], list[str]]:
    """The methods to audit by default, and a note on each that is left out."""
    if data.weights is not None:
        return ["robust"], ["Not tested: the other methods, as they take no weights."]
    width = len(data.names)
    # An error bar splits the smallest sample in two, and each part must span the columns.
    too_wide = data.size * _smallest_share(data) / 2 < width + NOISE_COLUMNS + 10
    reasons: dict[tuple[str, ...], str] = {}
    if any(data.x.is_label + data.y.is_label):
        reasons["ksg2", "lnc", "lnc2"] = "with a class label they are the same as ksg"
    elif too_wide or width > _LNC_MOST_COLUMNS:
        reasons["lnc", "lnc2"] = "they are made for few columns and many rows"
    if too_wide:
        reasons["gaussian",] = "it needs many more rows than columns"
    if data.given.width:
        unable = tuple(name for name, method in METHODS.items() if not method.conditional)
        reasons = {unable: "they take no given columns"} | {
            names: why for names, why in reasons.items() if not {*names} <= {*unable}
        }
    methods = [name for name in METHODS if not any(name in names for names in reasons)]
    return methods, [f"Not tested: {', '.join(names)}, as {why}." for names, why in reasons.items()]


def _smallest_share(data: Dataset) -> float:
    return 0.25 if data.size >= _ROWS_FOR_A_QUARTER else 0.5
