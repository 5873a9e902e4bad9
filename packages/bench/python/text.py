"""scikit-learn's recipe for text, from file to model: python text.py TRAIN TEST TARGET C. Prints JSON."""
import csv, json, pickle, sys, time

import pandas
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

train_path, test_path, target, C = sys.argv[1:]


def read(path):
    if path.endswith(".tsv"):
        table = pandas.read_csv(path, sep="\t", names=[target, "text"], quoting=csv.QUOTE_NONE)
    else:
        table = pandas.read_csv(path, keep_default_na=False)
    return table["text"], table[target]


began = time.perf_counter()
words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
model = make_pipeline(make_union(words, characters), LinearSVC(C=float(C), random_state=0))
model.fit(*read(train_path))
saved = pickle.dumps(model)
seconds = time.perf_counter() - began

texts, answers = read(test_path)
times = []
for text in texts[:100]:
    began = time.perf_counter()
    model.predict([text])
    times.append(time.perf_counter() - began)
print(json.dumps({"accuracy": model.score(texts, answers), "seconds": seconds, "bytes": len(saved), "latency": sorted(times)[50]}))
