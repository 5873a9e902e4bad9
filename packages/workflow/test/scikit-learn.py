"""Reads cases as JSON, and prints scikit-learn's values for each."""
import json
import sys
import warnings

import numpy as np
from sklearn import metrics as m
from sklearn.calibration import _sigmoid_calibration
from sklearn.isotonic import IsotonicRegression

warnings.simplefilter("ignore")


def values(case):
    y, predicted, scores, truth = (np.array(case[key]) for key in ("y", "predicted", "scores", "truth"))
    w = {"sample_weight": np.array(case["weights"], float)}
    labels = np.union1d(y, predicted)
    about = {"average": "binary", "pos_label": labels[1]} if len(labels) == 2 else {"average": "macro"}
    side = y == 1
    found = {
        "labels": [
            m.accuracy_score(y, predicted, **w),
            m.balanced_accuracy_score(y, predicted, **w),
            *m.precision_recall_fscore_support(y, predicted, **about, **w)[:3],
        ],
        "perClass": np.transpose(m.precision_recall_fscore_support(y, predicted, **w)),
        "confusion": m.confusion_matrix(y, predicted, **w),
        "regression": [f(truth, scores, **w) for f in (m.root_mean_squared_error, m.mean_absolute_error, m.r2_score)],
        "logLoss": [m.log_loss(y, case["probabilities"], labels=[0, 1, 2], **w)],
        "areas": [m.roc_auc_score(side, scores, **w), m.average_precision_score(side, scores, **w)],
    }
    if 0 < side.sum() < len(y):
        found["roc"] = m.roc_curve(side, scores, drop_intermediate=False, **w)[:2]
        found["pr"] = np.flip(m.precision_recall_curve(side, scores, **w)[:2], axis=1)
        found["isotonic"] = IsotonicRegression(out_of_bounds="clip").fit(scores, side, **w).predict(case["sweep"])
        found["platt"] = np.negative(_sigmoid_calibration(scores.astype(float), side.astype(int), **w))
    return {key: [None if np.isnan(v) else float(v) for v in np.ravel(value)] for key, value in found.items()}


json.dump([values(case) for case in json.load(sys.stdin)], sys.stdout)
