"""`features` as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mirobust import threads
from mirobust.analysis.roles import Roles
from mirobust.arrays import Flags
from mirobust.data.build import as_dataset
from mirobust.data.labels import Discrete
from mirobust.estimators.robust import FEWEST_ROWS
from mirobust.inference.dependence import settled


class MISelector(SelectorMixin, BaseEstimator):
    """Keep the columns that `features` calls informative.

    Unlike `SelectKBest`, it needs no k, leaves out copies, and finds columns that tell only
    together. A data frame may hold text and categoricals.

    Args:
        discrete_x, discrete_y, independent: As for `estimate`.
        random_state: The seed of every random choice.
        n_jobs: The most cores to use. By default, all.

    Attributes:
        order_: The positions of the informative columns, in the order in which they were chosen.
        q_values_: For each column, the least false discovery rate at which it would be kept.
        information_: What all the columns tell about y, in nats.
    """

    def __init__(
        self,
        *,
        discrete_x: Discrete = False,
        discrete_y: Discrete | None = None,
        independent: bool = False,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.discrete_x, self.discrete_y, self.independent = discrete_x, discrete_y, independent
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "MISelector":
        """`groups` names each row's subject or trial."""
        if hasattr(X, "columns") and y is not None:  # Its types tell which columns are labels.
            validate_data(self, X, y, skip_check_array=True)
        else:
            X, y = validate_data(
                self, X, y, accept_sparse="csr", ensure_min_samples=FEWEST_ROWS, multi_output=True
            )
        kinds = {name: getattr(self, name) for name in ("discrete_x", "discrete_y", "independent")}
        data = as_dataset(X, y, groups=groups, seed=self.random_state or 0, **kinds)
        with threads.limit(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None):
            roles = Roles(settled(data), "robust")
        self.order_ = np.array(roles.informative, dtype=np.intp)
        self.q_values_, self.information_ = roles.q_values, roles.everything.value
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
