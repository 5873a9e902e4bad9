"""Fits estimators, saves each into the current folder, and prints what scikit-learn itself answers."""

import json
import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV as Calibrated
from sklearn.compose import ColumnTransformer
from sklearn.datasets import dump_svmlight_file
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline as pipe
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from to_svmlab import save

warnings.simplefilter("ignore")
random = np.random.default_rng(1)
X, NEW = [random.normal(size=(n, 4)) * [1, 3, 0.5, 2] * (random.random((n, 4)) < 0.7) for n in (150, 300)]
noisy = X[:, 0] + X[:, 1] / 3 + random.normal(size=150)
two, five = np.where(noisy > 0, 7, -2), np.digitize(noisy, [-1.5, -0.5, 0.5, 1.5])
words = np.array(["süd", "__proto__", "10", "9", "🐧"])[five]
NAMES = ["mass (g)", "__proto__", "länge", "a"]
frame = lambda x: pd.DataFrame(x, columns=NAMES)
gram = lambda x: (1 + x @ X.T / 9) ** 2
csr = sparse.csr_matrix
cases = {}


def case(name, model, y, form=np.asarray, x=X, new=NEW, then=lambda model: model, **options):
    model = then(model.fit(form(x), y))
    save(model, f"{name}.svm", **options)
    given = form(new)
    answers = {"labels": model.predict(given).tolist()}
    if hasattr(model, "predict_proba"):
        answers["probabilities"] = model.predict_proba(given).ravel().tolist()
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(given)
        if scores.ndim == 1 or isinstance(model, LinearSVC):
            answers["scores"] = scores.ravel().tolist()
    rows = given.to_dict("records") if form is frame else (new if form is csr else given).tolist()
    cases[name] = {"rows": json.dumps(rows), **answers}


for kernel in ["linear", "rbf", "poly", "sigmoid"]:
    settings = {"kernel": kernel, "degree": 2, "coef0": 0.4}
    for form in [np.asarray, csr]:
        where = f"{kernel} {form.__name__}"
        case(f"SVC two {where}", SVC(**settings), two, form)
        case(f"SVC five {where}", SVC(**settings, gamma="auto"), five, form)
        case(f"NuSVC {where}", NuSVC(**settings, nu=0.3), words, form)
        case(f"SVR {where}", SVR(**settings), noisy, form)
        case(f"NuSVR {where}", NuSVR(**settings), noisy, form)
        case(f"OneClassSVM {where}", OneClassSVM(**settings), None, form, x=X + 1)
case("precomputed", SVC(kernel="precomputed"), five, gram)
case("votes", SVC(C=100), five)
case("break_ties", SVC(C=100, break_ties=True), five)
case("weights", SVC(class_weight="balanced"), noisy > 1)
case("no vectors", SVR(epsilon=100), noisy)
case("no sparse vectors", SVR(epsilon=100), noisy, csr)
case("float32", pipe(MinMaxScaler(), SVC()), words, x=X.astype(np.float32))
line, zero = np.array([[-1.0], [1.0]]), np.array([[0.0]])
case("SVC at 0", SVC(kernel="linear"), ["a", "b"], x=line, new=zero)
case("LinearSVC at 0", LinearSVC(fit_intercept=False), ["a", "b"], x=line, new=zero)
case("OneClassSVM at 0", OneClassSVM(kernel="linear"), None, x=line + 2, new=zero + 1)
case("LinearSVC two", LinearSVC(intercept_scaling=5), two)
case("LinearSVC five", LinearSVC(fit_intercept=False), words, csr)
case("LinearSVC sparsified", LinearSVC(penalty="l1", C=0.05), five, then=LinearSVC.sparsify)
case("Crammer-Singer two", LinearSVC(multi_class="crammer_singer"), two)
case("Crammer-Singer five", LinearSVC(multi_class="crammer_singer"), five.astype(float))
case("LinearSVR", LinearSVR(), noisy)
case("StandardScaler", pipe(StandardScaler(), SVC()), words, frame, target="kind")
case("no mean", pipe(StandardScaler(with_mean=False), SVC()), five, csr, zero_based=True)
case("no deviation", pipe(StandardScaler(with_std=False), SVR()), noisy)
case("MinMaxScaler", pipe(MinMaxScaler((-1, 2)), OneClassSVM()), None, frame)
case("MaxAbsScaler", pipe(MaxAbsScaler(), LinearSVC()), two, csr)
case("two scalers", pipe(pipe(RobustScaler(), "passthrough"), MinMaxScaler(), NuSVR()), noisy)
case("names alone", LinearSVC(), words.astype(object), frame)
case("search", GridSearchCV(pipe(StandardScaler(), SVC()), {"svc__C": [1, 9]}, cv=2), two, frame)
for method in ["sigmoid", "isotonic"]:
    case(f"{method} two", Calibrated(pipe(StandardScaler(), SVC()), method=method, ensemble=False), two, frame)
    case(f"{method} five", pipe(StandardScaler(), Calibrated(LinearSVC(), method=method, ensemble=False)), words)
case("frozen", Calibrated(FrozenEstimator(SVC().fit(X, two))), two)
case("falling sigmoid", Calibrated(FrozenEstimator(SVC().fit(X, 5 - two))), two)
case("probability two", SVC(probability=True, random_state=0), two)
case("probability four", pipe(StandardScaler(), SVC(probability=True, random_state=0)), 2 * (X[:, 3] > 0) + (noisy > 0))
falling = SVC(probability=True, random_state=0).fit(X, np.arange(150) % 5)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    save(falling, "falling.svm")

frame(NEW).assign(kind=cases["StandardScaler"]["labels"]).iloc[:, ::-1].to_csv("new.csv", index=False)
# No row of this file has the first feature, so nothing in it shows that it counts from 0.
lacking = NEW[:, 0] == 0
dump_svmlight_file(NEW[lacking], np.array(cases["no mean"]["labels"])[lacking], "new.libsvm")


class Mine(SVC):
    pass


def refused(model):
    try:
        save(model, "refused.svm")
    except ValueError as error:
        return str(error)


fitted = lambda model, y=two: model.fit(X, y)
refusals = {
    "PCA": fitted(pipe(StandardScaler(), PCA(2), SVC())),
    "Normalizer": fitted(pipe(Normalizer(), SVC())),
    "ColumnTransformer": fitted(pipe(ColumnTransformer([("s", StandardScaler(), [0, 1])]), SVC())),
    "Ridge": fitted(pipe(StandardScaler(), Ridge())),
    "OneVsRestClassifier": fitted(OneVsRestClassifier(SVC())),
    "Mine": fitted(Mine()),
    "take str": "model.pkl",
    "not fitted": SVC(),
    "refit=True": fitted(GridSearchCV(SVC(), {"C": [1]}, refit=False)),
    "MinMaxScaler(clip=True)": fitted(pipe(MinMaxScaler(clip=True), SVC())),
    "a function": fitted(SVC(kernel=lambda u, v: u @ v.T)),
    "'degree': 0": fitted(SVC(kernel="poly", degree=0)),
    "would round": fitted(SVC(), two + 2**60),
    "weight of 0": SVC().fit(X, five, sample_weight=1.0 * (five != 1)),
    "ensemble=False": fitted(Calibrated(SVC())),
    "more than two classes": fitted(Calibrated(SVC(), ensemble=False), five),
}
refusals = {words: refused(model) for words, model in refusals.items()}
print(json.dumps({"cases": cases, "refusals": refusals, "warned": [str(each.message) for each in caught]}))
