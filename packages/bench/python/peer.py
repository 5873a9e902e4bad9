"""Runs one request of the benchmark, given as JSON, and prints what it finds as lines of JSON."""
import importlib.util
import json
import resource
import sys
import time
import warnings

import numpy as np
import scipy.sparse

from data import dense, density, load
from optimality import certify, dual_objective, pairs_objective, primal_objective

ESTIMATORS = {"svc": "SVC", "nu-svc": "NuSVC", "svr": "SVR", "nu-svr": "NuSVR", "one-class": "OneClassSVM"}
CACHE_MB = 8000


def send(**fields):
    print(json.dumps(fields), flush=True)


def repeat(request, name, work):
    times = []
    send(started=True)
    while len(times) <= request["repeats"] and sum(times) < request["enoughSeconds"]:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        send(**{name: times})
        # A grid search's memory is in processes of its own, so this one's would mislead.
        if name == "seconds" and len(times) == 1 and request["job"]["kind"] == "fit":
            send(peakBytes=peak_bytes())
    return result


def peak_bytes():
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with open("/proc/self/status") as status:  # ru_maxrss would count the parent's memory too
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def estimator(peer, problem):
    svm = importlib.import_module("sklearnex.svm" if peer == "onedal" else "sklearn.svm")
    if peer == "liblinear":  # what `liblinear-train -s 3` does by default
        return svm.LinearSVC(C=problem["C"], loss="hinge", fit_intercept=False, tol=0.1, random_state=0)
    settings = {name: value for name, value in problem.items() if name in ("C", "nu", "epsilon")}
    kernel = dict(problem["kernel"])
    make = getattr(svm, ESTIMATORS[problem.get("task", "svc")])
    return make(kernel=kernel.pop("name"), tol=1e-3, cache_size=CACHE_MB, **kernel, **settings)


def wants_csr(peer, x):
    """Whether CSR is the peer's faster input. LIBSVM's dense path calls BLAS, which pays only on full or wide rows."""
    if peer == "libsvm" and x.shape[1] < 100:
        return density(x) < 0.9
    return peer == "liblinear" or density(x) < 0.02


def objective_of(model, problem, x, y):
    rows, table = np.asarray(model.support_, int), np.asarray(dense(model.dual_coef_), np.float64)
    if len(table) == 1:
        return dual_objective(problem, x, y, rows, table[0])
    return pairs_objective(problem["kernel"], x[rows], np.searchsorted(model.classes_, y[rows]), table)


def peer_rows(request):
    """The training rows in the peer's faster form, their labels, and what gives other rows that form."""
    peer = request["runner"]["name"]
    x, y = load(request["train"], np.float32 if peer == "onedal" else np.float64)  # the others convert to float64
    form = scipy.sparse.csr_matrix if wants_csr(peer, x) else dense
    return form(x), y, form


def check_ran(peer, model):
    if peer == "onedal" and not hasattr(model, "_onedal_estimator"):
        sys.exit("oneDAL did not run: scikit-learn-intelex fell back to stock scikit-learn")


def sweep(request):
    peer, problems = request["runner"]["name"], request["job"]["problems"]
    (x, y, _), exact, cells = peer_rows(request), load(request["train"]), []
    check_ran(peer, estimator(peer, {**problems[0], "C": 0.1}).fit(x[:500], y[:500]))
    for problem in problems:
        model = estimator(peer, problem)
        send(started=True)
        start = time.perf_counter()
        model.fit(x, y)
        seconds = time.perf_counter() - start
        send()  # the check is not timed
        cells.append({"seconds": seconds, "objective": objective_of(model, problem, *exact)})
        send(cells=cells)


def fit(request):
    peer, problem = request["runner"]["name"], request["job"]["problem"]
    x, y, form = peer_rows(request)
    model = estimator(peer, problem)
    repeat(request, "seconds", lambda: model.fit(x, y))
    check_ran(peer, model)
    if request.get("timeOnly"):
        return
    if "test" in request:
        test_x, test_y = load(request["test"], x.dtype)
        if test_x.shape[1] != x.shape[1]:
            test_x.resize(len(test_y), x.shape[1])
        test_x = form(test_x)
        predicted = repeat(request, "predictSeconds", lambda: model.predict(test_x))
        send(accuracy=100 * np.mean(predicted == test_y))
    x, y = load(request["train"])
    if peer == "liblinear":
        send(objective=primal_objective(problem["C"], x, y, model.classes_, model.coef_))
    else:
        send(objective=objective_of(model, problem, x, y))


def grid(request):
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.svm import SVC

    x, y = load(request["train"])
    x, job = dense(x), request["job"]
    folds = StratifiedKFold(job["folds"], shuffle=True, random_state=0)
    search = GridSearchCV(SVC(cache_size=1000), job["grid"], cv=folds, n_jobs=-1)
    repeat(request, "seconds", lambda: search.fit(x, y))
    send(accuracy=100 * search.best_score_)


def matrix_product(request):
    """One core's float32 matrix product: the nearest thing to peak arithmetic that can be measured from here."""
    from threadpoolctl import threadpool_limits

    a, b = np.random.default_rng(0).random((2, 2000, 2000), np.float32)
    with threadpool_limits(1):
        repeat(request, "seconds", lambda: a @ b)
    send(work=2 * len(a) ** 3 / 1e9)


def audit(request):
    """Judges a two-class or regression solution that another program wrote to a file."""
    with open(request["solution"]) as file:
        solution = json.load(file)
    problem, (x, y) = request["job"]["problem"], load(request["train"])
    rows, beta = np.array(solution["rows"]), np.array(solution["beta"], np.float64)
    if request["job"].get("audit") == "optimality":
        send(**certify(problem, x, y, rows, beta, solution["intercept"]))
    else:
        send(objective=dual_objective(problem, x, y, rows, beta))


def versions(_):
    import sklearn

    found = dict.fromkeys(["libsvm", "liblinear", "gridsearchcv"], f"scikit-learn {sklearn.__version__}")
    found["sgemm"] = f"numpy {np.__version__}"
    if importlib.util.find_spec("sklearnex"):
        from importlib.metadata import version

        found["onedal"] = f"scikit-learn-intelex {version('scikit-learn-intelex')}"
    send(**found)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    actions = {"fit": fit, "sweep": sweep, "grid": grid, "peak": matrix_product, "audit": audit, "versions": versions}
    actions[sys.argv[1]](json.loads(sys.argv[2]))
