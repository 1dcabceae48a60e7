"""The kinds that learn from columns, beside pandas and scikit-learn."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from benchmarks.harness import Bench, Table, beside, race, timer
from benchmarks.ways import predicting

SIZES = [100, 25_000, 250_000]
NAMES = [f"x{number}" for number in range(20)]
CLASSES = 5
# For each kind, the option that names its columns, and scikit-learn's estimator.
KINDS = {
    "gaussian": ("--numeric-columns", GaussianNB),
    "categorical": ("--category-columns", CategoricalNB),
}


def write_table(bench: Bench, kind: str, size: int) -> Path:
    """Categories are digits, which spares the peer encoding them."""
    random = np.random.default_rng(0)
    labels = random.integers(CLASSES, size=size)
    values = random.normal(labels[:, None] / 4 + 4, size=(size, len(NAMES)))
    cells = values.round(4) if kind == "gaussian" else values.clip(0, 9).astype(int)
    path = bench.work / "columns.csv"
    pd.DataFrame(cells, columns=NAMES).assign(label=labels).to_csv(path, index=False)
    return path


def cells(bench: Bench, kind: str, size: int) -> list[str]:
    """Of training and of predicting."""
    (option, estimator), path = KINDS[kind], write_table(bench, kind, size)
    ours, theirs = bench.work / "columns.model", bench.work / "columns.joblib"

    def train() -> None:
        frame = pd.read_csv(path, engine="pyarrow")
        joblib.dump(estimator().fit(frame[NAMES], frame["label"]), theirs)

    def predict() -> None:
        model = joblib.load(theirs)
        shares = model.predict_proba(pd.read_csv(path, engine="pyarrow")[NAMES])
        answers = {"prediction": model.classes_[shares.argmax(1)], "confidence": shares.max(1)}
        pd.DataFrame(answers).round(4).to_csv(bench.work / "predictions.csv", index=False)

    training = ["train", path, "--kind", kind, option, ",".join(NAMES), "--label-column", "label"]
    pairs = [([*training, "-o", ours], train), (predicting(bench, ours, path), predict)]
    return [
        beside(**race({"ours": bench.timer(*arguments), "theirs": timer(peer)}, budget=0.6))
        for arguments, peer in pairs
    ]


def table(bench: Bench) -> Table:
    rows = []
    for kind in KINDS:
        train, predict = zip(*(cells(bench, kind, size) for size in SIZES), strict=True)
        rows += [[f"train `{kind}`", *train], [f"predict `{kind}`", *predict]]
    note = (
        f"{len(NAMES)} columns and {CLASSES} classes, from CSV. In brackets: how many times as "
        "fast as pandas, with Arrow's reader, and scikit-learn."
    )
    return Table("The command: columns", ["", *(f"{size:,} rows" for size in SIZES)], rows, note)
