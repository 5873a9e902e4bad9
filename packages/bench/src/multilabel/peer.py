"""scikit-learn's one against the rest on a pair of ARFF files whose last columns are the labels.

The argument is JSON: {train, test, labels, C}. With a C the classifier is LinearSVC, and otherwise SVC.
"""
import gzip
import json
import sys
import time

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC


def read(path, labels):
    head, body = gzip.open(path, "rt").read().split("@data")
    lines = body.split("\n")
    lines = [line for line in lines if line.strip()]
    cells = np.zeros((len(lines), head.count("@attribute")))
    sparse = lines[0].startswith("{")
    for row, line in zip(cells, lines):
        if sparse:
            for pair in line.strip("{} \r").split(","):
                place, value = pair.split()
                row[int(place)] = float(value)
        else:
            row[:] = line.split(",")
    x = cells[:, :-labels]
    return csr_matrix(x) if sparse else x, cells[:, -labels:].astype(int)


request = json.loads(sys.argv[1])
(x, y), (test_x, test_y) = (read(request[part], request["labels"]) for part in ("train", "test"))
began = time.perf_counter()
model = OneVsRestClassifier(LinearSVC(C=request["C"]) if "C" in request else SVC(), n_jobs=-1).fit(x, y)
seconds = time.perf_counter() - began
predicted = model.predict(test_x)
scores = {f"{mean}F1": f1_score(test_y, predicted, average=mean, zero_division=0) for mean in ("micro", "macro")}
print(json.dumps({**scores, "fitSeconds": seconds}))
