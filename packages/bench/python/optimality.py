"""Objectives and optimality conditions in float64. Nothing here is shared with svmlab or with a peer.

A solution is some training rows and a coefficient beta = y * alpha for each.
"""
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits

from data import dense, density

NEGLIGIBLE = 1e-13  # the most that one group of sources may add to a score and still be left out
MOST_GROUPS = 1000  # with more patterns of 0/1 columns than this, grouping costs more than it saves
BLOCK_VALUES = 1 << 17  # a block of kernel values fits in a core's cache


def _squared_norms(x):
    return np.asarray((x.multiply(x) if scipy.sparse.issparse(x) else x * x).sum(axis=1)).ravel()


def _every_term(kernel, targets, sources, beta):
    transposed = sources.T.tocsr() if scipy.sparse.issparse(sources) else np.ascontiguousarray(sources.T)
    source_norms = _squared_norms(sources)
    step = max(BLOCK_VALUES // max(len(beta), 1), min(targets.shape[1], 128))

    def block(start):
        rows = targets[start : start + step]
        values = dense(rows @ transposed)
        if kernel["name"] == "rbf":
            values *= 2
            values -= source_norms
            values -= _squared_norms(rows)[:, None]
            values *= kernel["gamma"]
            np.exp(values, out=values)
        elif kernel["name"] == "poly":
            values = (kernel["gamma"] * values + kernel["coef0"]) ** kernel["degree"]
        return values @ beta

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(block, range(0, targets.shape[0], step))))


def _patterns(bits):
    """The distinct rows of a boolean matrix, and which of them each row is."""
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return bits[first], which


def _grouped(kernel, targets, sources, beta):
    """Rows that differ in h of the 0/1 columns have a Gaussian kernel value of at most exp(-gamma * h)."""
    binary = np.all((targets == 0) | (targets == 1), axis=0) & np.all((sources == 0) | (sources == 1), axis=0)
    if not binary.any():
        return _every_term(kernel, targets, sources, beta), 0.0
    target_patterns, target_group = _patterns((targets == 1)[:, binary])
    source_patterns, source_group = _patterns((sources == 1)[:, binary])
    if len(target_patterns) > MOST_GROUPS:
        return _every_term(kernel, targets, sources, beta), 0.0
    masses = np.bincount(source_group, np.abs(beta))
    scores, dropped = np.zeros(len(targets)), 0.0
    for group, pattern in enumerate(target_patterns):
        bounds = masses * np.exp(-kernel["gamma"] * (source_patterns != pattern).sum(axis=1))
        dropped = max(dropped, bounds[bounds <= NEGLIGIBLE].sum())
        here, near = target_group == group, (bounds > NEGLIGIBLE)[source_group]
        scores[here] = _every_term(kernel, targets[here], sources[near], beta[near])
    return scores, float(dropped)


def product(kernel, targets, sources, beta):
    """K(targets, sources) @ beta, and a bound on what was left out of any one entry."""
    with threadpool_limits(1):
        if kernel["name"] == "linear":
            return targets @ (sources.T @ beta), 0.0
        if density(sources) < 0.02:
            return _every_term(kernel, targets, sources, beta), 0.0
        if kernel["name"] == "rbf":
            return _grouped(kernel, dense(targets), dense(sources), beta)
        return _every_term(kernel, dense(targets), dense(sources), beta), 0.0


def dual_objective(problem, x, y, rows, beta):
    """The value that LIBSVM prints as `obj`, except for nu-SVC."""
    quadratic = beta @ product(problem["kernel"], x[rows], x[rows], beta)[0] / 2
    mass = np.abs(beta).sum()
    task = problem.get("task", "svc")
    if task == "svc":
        return quadratic - mass
    if task == "nu-svc":
        # Solvers divide beta by the margin, which is only as exact as their tolerance. This undoes it.
        return quadratic * (problem["nu"] * len(y) / mass) ** 2
    if task == "one-class":
        return quadratic
    return quadratic - y[rows] @ beta + (problem["epsilon"] * mass if task == "svr" else 0)


def pairs_objective(kernel, vectors, own, table):
    """The C-SVC objectives of all pairs of classes, summed. A vector's k - 1 coefficients are against each other class."""
    classes = np.arange(len(table) + 1)
    beta = np.zeros((len(own), len(classes)))
    beta[own[:, None] != classes] = table.T.ravel()
    vectors = vectors if density(vectors) < 0.02 else dense(vectors)
    quadratic = 0.0
    for a in classes:
        here = own == a
        with threadpool_limits(1):
            scores = _every_term(kernel, vectors, vectors[here], beta[here])
        across = scores[np.arange(len(own)), own] @ beta[:, a]
        quadratic += (scores[here] * beta[here]).sum() + across
    return quadratic / 2 - np.abs(beta).sum()


def primal_objective(C, x, y, classes, weights):
    """Hinge loss without bias, summed over the classes when each is trained against the rest."""
    positives = classes[1:] if len(classes) == 2 else classes
    margins = np.where(y[:, None] == positives, 1, -1) * (x @ weights.T)
    return (weights**2).sum() / 2 + C * np.maximum(0, 1 - margins).sum()


def certify(problem, x, y, rows, beta, intercept):
    """The objective of a two-class C-SVC with bias, and its worst violation of any optimality condition."""
    C, signs = problem["C"], np.where(y == y.max(), 1.0, -1.0)
    scores, dropped = product(problem["kernel"], x, x[rows], beta)
    alpha = signs * np.bincount(rows, beta, len(y))
    wanted = signs - scores  # the intercept that would put each row on its margin
    below, above = alpha < C, alpha > 0
    highest = wanted[np.where(signs > 0, below, above)].max()
    lowest = wanted[np.where(signs > 0, above, below)].min()
    violation = max(highest - lowest, highest - intercept, intercept - lowest) + 2 * dropped
    infeasibility = max(-alpha.min(), alpha.max() - C, abs(beta.sum())) / C
    return {
        "objective": beta @ scores[rows] / 2 - alpha.sum(),
        "violation": violation,
        "infeasibility": infeasibility,
    }
