"""Writes a fitted scikit-learn SVM as an svmlab model file. It needs nothing that scikit-learn does not.

    from to_svmlab import save
    save(model, "model.svm")

The file is format 1 of svmlab's docs/model-file.md, which every later svmlab loads.
"""

import json
import os
import struct
import uuid
import warnings
import zlib
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn import preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

__all__ = ["save"]

# Types are compared exactly, because a subclass may predict in a way of its own.
KERNEL_MODELS = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
LINEAR_MODELS = (svm.LinearSVC, svm.LinearSVR)
KERNEL_PARAMETERS = {
    "linear": (),
    "rbf": ("gamma",),
    "poly": ("gamma", "degree", "coef0"),
    "sigmoid": ("gamma", "coef0"),
    "precomputed": (),
}
# Each as (centre, scale), where a value x becomes (x - centre) / scale.
SCALERS = {
    preprocessing.StandardScaler: lambda s: (s.mean_ if s.with_mean else 0, s.scale_ if s.with_std else 1),
    preprocessing.MinMaxScaler: lambda s: (-reals(s.min_) / s.scale_, 1 / reals(s.scale_)),
    preprocessing.MaxAbsScaler: lambda s: (0, s.scale_),
    preprocessing.RobustScaler: lambda s: (s.center_ if s.with_centering else 0, s.scale_ if s.with_scaling else 1),
}
HOLDERS = {
    "GridSearchCV": "best_estimator_",
    "RandomizedSearchCV": "best_estimator_",
    "HalvingGridSearchCV": "best_estimator_",
    "HalvingRandomSearchCV": "best_estimator_",
    "FrozenEstimator": "estimator",
}


def save(model, path, *, target=None, zero_based=None):
    """Writes `model` to `path`, or raises a ValueError that names what svmlab cannot take.

    target: the name of the column that it predicts, by which `svmlab evaluate` finds the answers in a table.
    zero_based: whether the LIBSVM files that it will be given count features from 0, as in `load_svmlight_file`.
    """
    steps = flatten(model)
    calibrated = next((step for step in steps if type(step) is CalibratedClassifierCV), None)
    *scalers, last = [step for step in steps if step is not calibrated] or [model]
    for step in scalers:
        if type(step) not in SCALERS:
            raise refusal(f"{type(step).__name__} before the model", f"Only {listed(SCALERS)} may stand there")
    if type(last) not in KERNEL_MODELS + LINEAR_MODELS:
        raise refusal(type(last).__name__, f"The model must be {listed(KERNEL_MODELS + LINEAR_MODELS)}")
    for step in [*scalers, last]:
        check_is_fitted(step)

    data = linear(last) if type(last) in LINEAR_MODELS else expansion(last)
    if calibrated is not None:
        data = with_calibrators(data, calibrated)
    elif "classes" in data["head"] and len(getattr(last, "_probA", ())) > 0:
        data = with_own_sigmoids(data, last)
    features = int(last.n_features_in_)
    names = getattr(steps[0], "feature_names_in_", None)
    header = {"model": pipeline(data, scalers, features, names, target)}
    if zero_based is not None:
        if names is not None:
            raise refusal("zero_based for a model with named columns", "Leave it out")
        header["layout"] = {"firstIndex": 0 if zero_based else 1, "features": features}
    write(os.fspath(path), encode(header))


def refusal(what, remedy):
    return ValueError(f"svmlab cannot take {what}. {remedy}.")


def listed(types):
    *first, last = [each.__name__ for each in types]
    return f"{', '.join(first)} or {last}"


def flatten(model):
    """The steps in the order that rows meet them. A calibration stands before what it wraps."""
    name = type(model).__name__
    if model is None or (isinstance(model, str) and model == "passthrough"):
        return []
    if type(model) is Pipeline:
        return [inner for _, step in model.steps for inner in flatten(step)]
    if name in HOLDERS:
        if not hasattr(model, HOLDERS[name]):
            raise refusal(f"a {name} that has no {HOLDERS[name]}", "Fit it with refit=True")
        return flatten(getattr(model, HOLDERS[name]))
    if type(model) is CalibratedClassifierCV:
        check_is_fitted(model)
        if len(model.calibrated_classifiers_) > 1:
            raise refusal(f"a {name} that averages several models", "Fit it with ensemble=False")
        return [model, *flatten(model.calibrated_classifiers_[0].estimator)]
    return [model]


def reals(values):
    return np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=np.float64)


def matrix(values):
    rows, columns = map(int, values.shape)
    if not sparse.issparse(values):
        return {"kind": "dense", "rows": rows, "columns": columns, "values": reals(values)}
    csr = values.tocsr(copy=True)
    csr.sum_duplicates()
    csr.eliminate_zeros()
    places = {"indices": csr.indices.astype(np.int32), "offsets": csr.indptr.astype(np.int32)}
    return {"kind": "sparse", "rows": rows, "columns": columns, "values": reals(csr.data), **places}


def head(model, kind):
    if not hasattr(model, "classes_"):
        return {"kind": "one-class" if type(model) is svm.OneClassSVM else "regression"}
    classes = model.classes_.tolist()
    for label in classes:
        if model.classes_.dtype.kind in "mM" or not isinstance(label, (str, int, float)):
            raise refusal(f"the class {label!r}", "Use text, numbers or booleans")
        if isinstance(label, int) and abs(label) >= 2**53:
            raise refusal(f"the class {label}, which JavaScript would round", "Make the classes text")
    return {"kind": kind, "classes": classes}


def linear(model):
    weights = np.atleast_2d(reals(model.coef_))
    return {
        "kind": "linear",
        "head": head(model, "one-vs-rest"),
        "features": weights.shape[1],
        "weights": weights,
        "intercepts": np.zeros(len(weights)) + model.intercept_,
    }


def kernel(model):
    if callable(model.kernel):
        raise refusal("a kernel that is a function", 'Use a named kernel, or "precomputed"')
    # No public attribute has the number that gamma="scale" stood for.
    values = {"gamma": float(model._gamma), "degree": int(model.degree), "coef0": float(model.coef0)}
    used = {name: values[name] for name in KERNEL_PARAMETERS[model.kernel]}
    if used.get("gamma") == 0 or not 1 <= used.get("degree", 1) <= 100:
        raise refusal(f"the kernel {used}", "Use a gamma above 0 and a degree from 1 to 100")
    return {"name": model.kernel, **used}


def by_pairs(dual, counts):
    """A column for each pair (a, b). A vector's coefficient against class c is in row c, less one if c is the later."""
    starts = np.concatenate([[0], np.cumsum(counts)])
    rows, values, offsets = [], [], [0]
    for a, b in combinations(range(len(counts)), 2):
        for own, slot in ((a, b - 1), (b, a)):
            rows.append(np.arange(starts[own], starts[own + 1]))
            values.append(dual[slot, starts[own] : starts[own + 1]])
        offsets.append(offsets[-1] + int(counts[a] + counts[b]))
    shape = (dual.shape[1], len(offsets) - 1)
    return sparse.csc_matrix((np.concatenate(values), np.concatenate(rows), offsets), shape=shape)


def expansion(model):
    data = {"kind": "expansion", "head": head(model, "one-vs-one"), "kernel": kernel(model)}
    count = len(model.support_)
    vectors = model.support_vectors_
    if model.kernel == "precomputed":
        vectors = sparse.csr_matrix((np.ones(count), model.support_, np.arange(count + 1)), (count, model.shape_fit_[0]))
    classes = len(data["head"].get("classes", ()))
    if classes and len(model.n_support_) != classes:
        raise refusal("a model with a class whose rows all had a weight of 0", "Fit it without those rows")
    dual, intercepts = reals(model.dual_coef_), reals(model.intercept_)
    coefficients = sparse.csr_matrix(dual.reshape(-1, 1)) if classes <= 2 else -by_pairs(dual, model.n_support_)
    if classes > 2:
        # There a positive score is for a pair's first class, and here for its second.
        intercepts = -intercepts
    if classes == 2 or (classes and not model.break_ties):
        data["head"]["precedence"] = list(range(classes))
    if type(model) is svm.OneClassSVM:
        # A score of exactly 0 is an outlier's there, and an inlier's here.
        intercepts = np.nextafter(intercepts, -np.inf)
    return {
        **data,
        "vectors": matrix(vectors),
        "coefficients": matrix(coefficients),
        "intercepts": intercepts,
        "trainingRows": np.full(count, -1, np.int32),
    }


def sigmoid(slope, intercept):
    return {"method": "platt", "slope": float(slope), "intercept": float(intercept)}


def with_curves(data, curves, **more):
    present = np.arange(len(data["head"]["classes"]), dtype=np.int32)
    return {"kind": "calibrated", "curves": curves, "present": present, **more, "model": data}


def with_own_sigmoids(data, model):
    """For probability=True, where the labels are still those of the votes."""
    if (model._probA > 0).any():
        warnings.warn("The file has no probabilities, because some of the model's fall as its score rises.", stacklevel=3)
        return data
    return with_curves(data, [sigmoid(-a, b) for a, b in zip(model._probA, model._probB)], keepsLabels=True)


def with_calibrators(data, model):
    def refuse(what):
        remedy = "Save its calibrated_classifiers_[0].estimator, which has no probabilities and may give other labels"
        return refusal(f"a CalibratedClassifierCV {what}", remedy)

    if model.method not in ("sigmoid", "isotonic"):
        raise refuse(f"with method={model.method!r}")
    if data["head"]["classes"] != model.classes_.tolist():
        raise refuse("whose classes are not its model's")
    if data["kind"] == "expansion" and len(model.classes_) > 2:
        raise refuse("around a kernel model of more than two classes")
    calibrators = model.calibrated_classifiers_[0].calibrators
    if model.method == "isotonic":
        points = [(reals(each.X_thresholds_), reals(each.y_thresholds_)) for each in calibrators]
        return with_curves(data, [{"method": "isotonic", "scores": s, "probabilities": p} for s, p in points])
    # A curve may not fall, so where a sigmoid does, its score is turned round instead.
    signs = np.array([-1.0 if each.a_ > 0 else 1.0 for each in calibrators])
    turned = {**data, "intercepts": signs * data["intercepts"]}
    if data["kind"] == "linear":
        turned["weights"] = signs[:, None] * data["weights"]
    else:
        turned["coefficients"] = {**data["coefficients"], "values": signs[0] * data["coefficients"]["values"]}
    return with_curves(turned, [sigmoid(abs(each.a_), -each.b_) for each in calibrators])


def pipeline(inner, scalers, features, names, target):
    centres, scales = np.zeros(features), np.ones(features)
    for scaler in scalers:
        if getattr(scaler, "clip", False):
            raise refusal(f"{type(scaler).__name__}(clip=True)", "Set clip=False, which changes no training row")
        centre, scale = SCALERS[type(scaler)](scaler)
        centres, scales = centres + scales * centre, scales * scale
    data = {"kind": "pipeline"}
    if names is not None:
        data["columns"] = [{"type": "numeric", "name": name, "fill": fill} for name, fill in zip(names, centres.tolist())]
    data["features"] = features
    if scalers:
        data["scaling"] = {"centres": centres, "scales": scales}
    if target is not None:
        data["target"] = str(target)
    return {**data, "model": inner} if len(data) > 2 else inner


def encode(header):
    arrays = []

    def stand_in(array):
        if not np.isfinite(array).all():
            raise refusal("a model with a number that is not finite", "Look for a column that has no values")
        arrays.append(array.astype(array.dtype.newbyteorder("<")).tobytes())
        return {"$array": array.dtype.name, "length": array.size}

    text = json.dumps(header, default=stand_in, separators=(",", ":")).encode()
    length = 24 + len(text) + sum(map(len, arrays))
    if length >= 2**31:
        raise refusal(f"a model of {length:,} bytes, as a file holds under 2 GiB", "Use fewer support vectors")
    checked = b"".join([struct.pack("<II", length, len(text)), text, *arrays])
    return b"svmlab\r\n" + struct.pack("<II", 1, zlib.crc32(checked)) + checked


def write(path, content):
    draft = f"{path}.{uuid.uuid4().hex}.tmp"
    try:
        with open(draft, "xb") as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)
