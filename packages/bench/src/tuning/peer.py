"""Runs one peer of the tuning benchmark. The request is JSON, with `peer`, `train` and `test`; so is the answer."""
import json
import sys
import time
import warnings

import numpy as np
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.datasets import load_svmlight_files
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

warnings.simplefilter("ignore")


def read_libsvm(request, dtype):
    x, y, test_x, test_y = load_svmlight_files([request["train"], request["test"]])
    return x.toarray().astype(dtype), y, test_x.toarray().astype(dtype), test_y


def read_tables(request):
    """CSV of numbers with a header and the target last. A category is a letter and its code."""
    parts = []
    for path in (request["train"], request["test"]):
        with open(path) as file:
            rows = [line.rstrip("\n").split(",") for line in file][1:]
        cells = np.array([[float(cell.lstrip("k") or "nan") for cell in row] for row in rows])
        parts += [cells[:, :-1], cells[:, -1]]
    return parts


def onedal(request):
    """One fit at the given C and gamma."""
    from sklearnex.svm import SVC as FastSVC

    return FastSVC(C=request["C"], gamma=request["gamma"], cache_size=4000), read_libsvm(request, np.float32)


def whole_grid(request):
    grid = {"svc__C": request["C"], "svc__gamma": request["gamma"]}
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=folds, n_jobs=-1)
    return search, read_libsvm(request, np.float64)


def tuned_svm(request):
    """The usual recipe for a table, over 16 cells around scikit-learn's default gamma."""
    data = read_tables(request)
    kinds = np.array(request["categorical"])
    columns = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), ~kinds),
            ("categories", OneHotEncoder(handle_unknown="ignore", sparse_output=False), kinds),
        ]
    )
    encoded = columns.fit_transform(data[0])
    gamma = 1 / (encoded.shape[1] * encoded.var())
    cells = {"C": [0.25, 2, 16, 128], "gamma": [gamma / 16, gamma / 4, gamma, 4 * gamma]}
    if request["regression"]:
        model = TransformedTargetRegressor(make_pipeline(columns, SVR()), transformer=StandardScaler())
        prefix, scoring, folds = "regressor__svr__", "neg_root_mean_squared_error", KFold
    else:
        model, prefix, scoring, folds = make_pipeline(columns, SVC()), "svc__", "accuracy", StratifiedKFold
    grid = {prefix + name: values for name, values in cells.items()}
    return GridSearchCV(model, grid, scoring=scoring, cv=folds(5, shuffle=True, random_state=0), n_jobs=-1), data


def trees(request):
    kind = HistGradientBoostingRegressor if request["regression"] else HistGradientBoostingClassifier
    return kind(categorical_features=request["categorical"], random_state=0), read_tables(request)


def main():
    request = json.loads(sys.argv[1])
    peers = {"onedal": onedal, "grid": whole_grid, "svm": tuned_svm, "trees": trees}
    model, (x, y, test_x, test_y) = peers[request["peer"]](request)
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    predicted = model.predict(test_x)
    score = np.sqrt(np.mean((predicted - test_y) ** 2)) if request.get("regression") else np.mean(predicted == test_y)
    print(json.dumps({"score": float(score), "seconds": seconds}))


if __name__ == "__main__":
    main()
