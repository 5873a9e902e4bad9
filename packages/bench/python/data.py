"""Reads the benchmark's files with scikit-learn and numpy, so that a fault in svmlab's readers would show."""
import gzip
import os

import numpy as np
import scipy.sparse
from sklearn.datasets import load_svmlight_file


def _idx_bytes(path, header):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        return np.frombuffer(file.read(), np.uint8)[header:]


def _libsvm(path):
    """Parses a file once, and leaves the arrays beside it for the next process."""
    parsed = path + ".npz"
    if not os.path.exists(parsed):
        x, y = load_svmlight_file(path, zero_based=False)
        np.savez(parsed, values=x.data, indices=x.indices.astype("i4"), offsets=x.indptr.astype("i4"), y=y)
    arrays = np.load(parsed)
    return scipy.sparse.csr_matrix((arrays["values"], arrays["indices"], arrays["offsets"])), arrays["y"]


def load(file, dtype=np.float64):
    """Rows and labels of { path, rows }: CSR for LIBSVM text, and an array for NumPy files and IDX images."""
    path, rows = file["path"], file.get("rows")
    folder, name = os.path.split(path)
    if name.endswith(".x.npy"):
        return np.load(path)[:rows].astype(dtype), np.load(path[: -len("x.npy")] + "y.npy")[:rows]
    if "images-idx3" not in name:
        x, y = _libsvm(path)
        return x.astype(dtype, copy=False), y
    y = _idx_bytes(os.path.join(folder, name.replace("images-idx3", "labels-idx1")), 8)
    return np.divide(_idx_bytes(path, 16).reshape(len(y), -1)[:rows], 255, dtype=dtype), y[:rows]


def density(x):
    return x.nnz / (x.shape[0] * x.shape[1]) if scipy.sparse.issparse(x) else np.count_nonzero(x) / x.size


def dense(x):
    return x.toarray() if scipy.sparse.issparse(x) else x
