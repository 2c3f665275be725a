"""dtref check --rules sklearn [--criterion squared_error] -- python for_sklearn.py"""

import numpy as np
import sklearn
from serve import serve
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

OPTIONS = {
    "max_depth": "max_depth",
    "max_leaves": "max_leaf_nodes",
    "min_leaf_rows": "min_samples_leaf",
    "min_split_rows": "min_samples_split",
    "min_decrease": "min_impurity_decrease",
    "ccp_alpha": "ccp_alpha",
}


def fit(request):
    classifies = request["task"] == "classification"
    settings = {OPTIONS[name]: request[name] for name in OPTIONS if name in request}
    model = (DecisionTreeClassifier if classifies else DecisionTreeRegressor)(random_state=0)
    model.set_params(**settings)
    model.fit(np.array(request["rows"], float), request["targets"], request.get("weights"))
    tree = model.tree_

    def node(place):
        if tree.children_left[place] < 0:
            value = tree.value[place, 0]
            return {"predict": model.classes_[value.argmax()] if classifies else value[0]}
        return {
            "feature": request["columns"][tree.feature[place]]["name"],
            "threshold": tree.threshold[place] if tree.threshold[place] < np.inf else "inf",
            "missing": int(not tree.missing_go_to_left[place]),
            "children": [int(tree.children_left[place]), int(tree.children_right[place])],
        }

    return [node(place) for place in range(tree.node_count)]


serve(f"scikit-learn {sklearn.__version__}", ["numeric", "missing", "weights", *OPTIONS], fit)
