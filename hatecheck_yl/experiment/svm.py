"""The paper's SVM: the model of scikit-learn's LinearSVC at its defaults, by Newton's method.

On the messages inside the margin, the squared hinge loss is that of a ridge regression. A few of
those reach the optimum, which LinearSVC's own solver nears only slowly on dense features.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge  # type: ignore[import-untyped]
from sklearn.utils.class_weight import compute_sample_weight  # type: ignore[import-untyped]

from hatecheck_yl.models.pipeline import Array

_PENALTY = 0.5  # on the squared weights, against a loss of weight C = 1
_STEP_SIZES = 0.7 ** np.arange(24)
_LEAST_GAIN = 1e-9


def fit_svm(features: Array, hateful: NDArray[np.bool_], *, weighted: bool) -> dict[str, Array]:
    """The tensors of a linear head. As in LinearSVC, the bias is penalised like any weight."""
    rows = np.column_stack([features, np.ones(len(features))])
    signs = np.where(hateful, 1.0, -1.0)
    costs = compute_sample_weight("balanced" if weighted else None, hateful)

    def objective(weights: Array, outputs: Array) -> float:
        return float(_PENALTY * weights @ weights + costs @ (1 - signs * outputs).clip(min=0) ** 2)

    weights, outputs = np.zeros(rows.shape[1]), np.zeros(len(rows))
    while True:
        inside = signs * outputs < 1
        direction = -weights
        if inside.any():
            ridge = Ridge(_PENALTY, fit_intercept=False, copy_X=False, solver="cholesky")
            direction += ridge.fit(rows[inside], signs[inside], costs[inside]).coef_
        shift, before = rows @ direction, objective(weights, outputs)
        after, size = min(
            (objective(weights + size * direction, outputs + size * shift), size)
            for size in _STEP_SIZES
        )
        if not before - after > _LEAST_GAIN * before:
            return {"weights": weights[:-1], "bias": weights[-1:]}
        weights, outputs = weights + size * direction, outputs + size * shift
