"""dtref's trees as scikit-learn estimators, for pipelines and grid searches."""

from typing import Any, Self

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from dtref.columns.frames import from_frame
from dtref.errors import InputError
from dtref.exact.real import approximate
from dtref.trees import CART, CART_REGRESSION, Rules, Table, Tree, fit
from dtref.trees.importance import feature_importances
from dtref.trees.predict import blended_prediction, blended_shares, outcomes
from dtref.trees.presets import as_rules

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "dtref.sklearn needs scikit-learn: pip install scikit-learn"
    ) from error

__all__ = ["DecisionTreeClassifier", "DecisionTreeRegressor"]


class _DecisionTree(BaseEstimator):  # type: ignore[misc]
    tree_: Tree
    _default_rules: Rules

    def __init__(
        self,
        *,
        rules: Rules | str | None = None,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_split: int | None = None,
        min_samples_leaf: int | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float | None = None,
        ccp_alpha: float | None = None,
    ) -> None:
        self.rules = rules
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _rules(self) -> Rules:
        changes: dict[str, Any] = {
            "criterion": "entropy" if self.criterion == "log_loss" else self.criterion,
            "max_depth": self.max_depth,
            "min_split_rows": self.min_samples_split,
            "min_leaf_rows": self.min_samples_leaf,
            "max_leaves": self.max_leaf_nodes,
            "min_decrease": self.min_impurity_decrease,
        }
        changes = {name: value for name, value in changes.items() if value is not None}
        if self.ccp_alpha is not None:
            changes["ccp_alpha"] = self.ccp_alpha or None  # As in scikit-learn, 0 prunes nothing.
        base = self._default_rules if self.rules is None else as_rules(self.rules)
        rules = evolve(base, **changes)
        if rules.task != self._default_rules.task:
            raise InputError(f"a {type(self).__name__} cannot use the criterion {rules.criterion}")
        return rules

    def _features(self, X: Any, reset: bool) -> Any:
        """A frame keeps its columns' types, and a list its values'; anything else is an array."""
        frame = None if isinstance(X, np.ndarray | list) else from_frame(X)
        if frame is None:
            X = np.array(X, dtype=object) if _has_text(X) else X
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if frame is None:
            return X
        names = (
            [series.name for series in frame] if reset else [f.name for f in self.tree_.features]
        )
        return dict(zip(names, frame, strict=True))

    def _fit(self, X: Any, y: Any, weights: ArrayLike | None) -> Self:
        weights = None if weights is None else np.asarray(weights)
        table, rules = Table.of(X, y, weights), self._rules()
        self.tree_ = fit(table, rules)
        needs_rows = rules.criterion == "absolute_error"  # The estimator keeps no training rows.
        self._importances = feature_importances(self.tree_, table) if needs_rows else None
        return self

    def _target(self, y: Any, dtype: str | None) -> NDArray[Any]:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        target: NDArray[Any] = check_array(
            column_or_1d(y, warn=True), dtype=dtype, ensure_2d=False, input_name="y"
        )
        return target

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each feature's share of the total fall in impurity."""
        check_is_fitted(self)
        return np.array(self._importances or feature_importances(self.tree_))

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.leaf_count


def _has_text(X: Any) -> bool:
    """NumPy would turn the numbers in such a list into text."""
    return isinstance(X, list) and np.asarray(X).dtype.kind == "U"


class DecisionTreeClassifier(ClassifierMixin, _DecisionTree):  # type: ignore[misc]
    """An exact classification tree. `rules` is a preset's name or a `Rules`, CART by default.

    The other parameters mean what they do in scikit-learn, but sizes are counts and never shares;
    `None` leaves the rules' own value. Text columns and pandas categories are categorical. `tree_`
    is a `dtref.Tree`.

    >>> model = DecisionTreeClassifier(rules="id3").fit([["sun"], ["rain"]], ["out", "in"])
    >>> model.predict([["rain"]]).tolist()
    ['in']
    """

    _default_rules = CART
    classes_: NDArray[Any]

    def fit(self, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        features, target = self._features(X, reset=True), self._target(y, None)
        check_classification_targets(target)
        self.classes_ = np.unique(target)
        return self._fit(features, target, sample_weight)

    def _places(self, labels: Any) -> NDArray[np.intp]:
        return self.classes_.searchsorted(np.array(labels, dtype=self.classes_.dtype))

    def predict(self, X: object) -> NDArray[Any]:
        check_is_fitted(self)
        labels, which = outcomes(self.tree_, self._features(X, reset=False), blended_prediction)
        return self.classes_.take(self._places(labels)).take(which)

    def predict_proba(self, X: object) -> NDArray[np.float64]:
        check_is_fitted(self)
        shares, which = outcomes(self.tree_, self._features(X, reset=False), blended_shares)
        return np.array(shares, dtype=float)[:, self._places(self.tree_.classes).argsort()].take(
            which, axis=0
        )


class DecisionTreeRegressor(RegressorMixin, _DecisionTree):  # type: ignore[misc]
    """An exact regression tree, with the classifier's parameters. Predictions are rounded once.

    >>> DecisionTreeRegressor().fit([[0], [0], [1]], [0.1, 0.2, 5]).predict([[0]]).tolist()
    [0.15]
    """

    _default_rules = CART_REGRESSION

    def fit(self, X: object, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(self._features(X, reset=True), self._target(y, "numeric"), sample_weight)

    def predict(self, X: object) -> NDArray[np.float64]:
        check_is_fitted(self)
        numbers: Any
        numbers, which = outcomes(self.tree_, self._features(X, reset=False), blended_prediction)
        return np.array(list(map(approximate, numbers))).take(which)
