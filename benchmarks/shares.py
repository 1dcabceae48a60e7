"""How well a summary estimates true shares, beside QuaPy, and what it costs."""

import csv
import random
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from bayesift import TextClassifier
from benchmarks.harness import Bench, Row, Table, duration, race, ratio

SETS = [
    "imdb",
    "ag_news_subset",
    "mr",
    "subj",
    "sms_spam",
    "financial_phrasebank",
    "zh_waimai_10k",
    "th_wisesight",
]
APART = ["de_germeval2018", "es_umsab"]
"""The first has a test part on other subjects, and in the second little can be learned."""
MIXES = ["the training mix", "a random mix"]
PEERS: dict[str, dict[str, object]] = {
    "KDEyML": {},
    "EMQ": {"calib": "bcts", "exact_train_prev": False, "on_calib_error": "backup"},
    "PACC": {},
}
"""QuaPy's methods, with their settings. EMQ needs calibrated probabilities, so it gets them."""
SAMPLES, SAMPLE_ROWS, PEER_SAMPLES = 50, 1000, 10
BRANDS = ["Altura", "Bexley", "Corvid", "Dunmore", "Elkhorn", "Fenwick"]
Shares = NDArray[np.float64]


@dataclass
class Errors:
    """Of each label's share in each sample, from 0 to 1."""

    sizes: list[float] = field(default_factory=list)
    held: list[bool] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)

    def add(self, truth: float, estimate: float, low: float, high: float) -> None:
        self.sizes.append(abs(estimate - truth))
        self.held.append(low <= truth <= high)
        self.widths.append(high - low)

    def figures(self) -> list[float]:
        return [mean(self.sizes), mean(self.held), mean(self.widths)]


@cache
def samples(bench: Bench, name: str, mix: str) -> list[tuple[list[int], Shares]]:
    """The test rows of each sample, drawn with replacement, and its true shares by label."""
    trained = Counter(label for _, label in bench.rows(name, "train"))
    labels, draws = sorted(trained), np.random.default_rng(0)
    tested = np.array([label for _, label in bench.rows(name, "test")])
    pools = [np.flatnonzero(tested == label) for label in labels]
    usual = np.array([trained[label] for label in labels]) / trained.total()
    drawn = []
    for _ in range(SAMPLES):
        shares = usual if mix == MIXES[0] else draws.dirichlet(np.ones(len(labels)))
        counts = draws.multinomial(SAMPLE_ROWS, shares)
        rows = np.concatenate([draws.choice(*pair) for pair in zip(pools, counts, strict=True)])
        drawn.append((rows.tolist(), counts / SAMPLE_ROWS))
    return drawn


@cache
def trained(bench: Bench, name: str) -> Path:
    model = bench.work / f"shares.{name}.model"
    bench.run("train", bench.path(name, "train"), "-o", model)
    return model


@cache
def our_figures(bench: Bench, name: str, mix: str) -> list[float]:
    """The error of counting, then `Errors.figures`, then how often the texts were called unlike."""
    rows, errors, counting, unlike = bench.rows(name, "test"), Errors(), [], []
    for indices, truths in samples(bench, name, mix):
        path = bench.write_rows("sample.csv", (rows[index] for index in indices))
        summary = bench.json("predict", "-m", trained(bench, name), path, "--summary")
        classes = sorted(summary["classes"], key=lambda found: found["label"])
        for truth, found in zip(truths.tolist(), classes, strict=True):
            errors.add(truth, found["estimate"], found["low"], found["high"])
            counting.append(abs(found["share"] - truth))
        unlike.append(summary["unlike_training"])
    return [mean(counting), *errors.figures(), mean(unlike)]


@cache
def peer_errors(bench: Bench, name: str) -> dict[tuple[str, str], float]:
    """By QuaPy's method and the mix. The methods share one classifier's held-out probabilities."""
    from quapy.method import aggregative
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    texts, names = zip(*bench.rows(name, "train"), strict=True)
    labels = np.unique(names, return_inverse=True)[1]
    has_words = name[:3] not in ("zh_", "th_")
    grams = {"ngram_range": (1, 2)} if has_words else {"analyzer": "char_wb", "ngram_range": (1, 4)}
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=3, **grams)
    matrix = vectorizer.fit_transform(texts)
    classifier = LogisticRegression(C=10, max_iter=300).fit(matrix, labels)
    held_out = cross_val_predict(classifier, matrix, labels, cv=5, method="predict_proba")
    tested = classifier.predict_proba(vectorizer.transform(t for t, _ in bench.rows(name, "test")))
    errors = {}
    with warnings.catch_warnings(action="ignore"):
        for peer, settings in PEERS.items():
            method = getattr(aggregative, peer)(classifier, fit_classifier=False, **settings)
            method.aggregation_fit(held_out, labels)
            for mix in MIXES:
                errors[peer, mix] = mean(
                    np.abs(method.aggregate(tested[rows]) - truth).mean()
                    for rows, truth in samples(bench, name, mix)[:PEER_SAMPLES]
                )
    return errors


def points(figures: Sequence[float]) -> list[str]:
    return [f"{100 * figure:.1f}" for figure in figures]


def with_mean(bench: Bench, figures: Callable[[str], list[float]]) -> list[list[str]]:
    usual = {name: figures(name) for name in bench.chosen(SETS)}
    means = {"**mean**": list(map(mean, zip(*usual.values(), strict=True)))} if usual else {}
    apart = {name: figures(name) for name in bench.chosen(APART)}
    return [[name, *points(row)] for name, row in (usual | means | apart).items()]


def error_table(bench: Bench, mix: str) -> Table:
    peers = list(PEERS) if bench.slow_peers else []

    def figures(name: str) -> list[float]:
        counting, error, *rest = our_figures(bench, name, mix)
        return [counting, *(peer_errors(bench, name)[peer, mix] for peer in peers), error, *rest]

    header = ["set", "counting", *peers, "estimate", "held, %", "width", "called unlike, %"]
    note = (
        f"The mean error of a share, in points, on {SAMPLES} samples of {SAMPLE_ROWS:,} test rows; "
        "how many of the 95% intervals held the truth, and their mean width. QuaPy's three methods "
        f"are over tf-idf and logistic regression, on the first {PEER_SAMPLES} samples."
    )
    return Table(f"Shares of samples with {mix}", header, with_mean(bench, figures), note)


def branded(rows: list[Row], labels: list[str], seed: int) -> list[tuple[str, str, str]]:
    """Each row with a brand before its text. Each brand has its own mix of labels."""
    odds = np.random.default_rng(0).dirichlet(np.full(len(BRANDS), 3), len(labels))
    draws = random.Random(seed)
    brands = [draws.choices(BRANDS, odds[labels.index(label)].tolist())[0] for _, label in rows]
    return [(f"{b} {text}", label, b) for (text, label), b in zip(rows, brands, strict=True)]


def brand_figures(bench: Bench, name: str) -> list[float]:
    labels = sorted({label for _, label in bench.rows(name, "train")})
    texts, truths, _ = zip(*branded(bench.rows(name, "train"), labels, 1), strict=True)
    model = TextClassifier().fit(texts, truths)
    texts, truths, brands = zip(*branded(bench.rows(name, "test"), labels, 2), strict=True)
    probabilities, errors, plain = model.predict_proba(texts), Errors(), []
    for brand, group in model.report(texts, by=brands).group_shares.items():
        rows = np.array(brands) == brand
        for column, label in enumerate(labels):
            truth, share = float(np.mean(np.array(truths)[rows] == label)), group.shares[label]
            errors.add(truth, share.estimate or 0, share.low or 0, share.high or 0)
            plain.append(abs(probabilities[rows, column].mean() - truth))
    return [mean(plain), *errors.figures()]


def trend_figures(bench: Bench, name: str) -> list[float]:
    """The first label's share falls by a third of itself, or by 15 points if that is less."""
    rows, model = bench.rows(name, "test"), TextClassifier.load(trained(bench, name))
    label, draws = model.classes_[0], random.Random(0)
    own, others = ([text for text, its in rows if (its == label) == wanted] for wanted in (1, 0))
    start = len(own) / len(rows)
    counts = [round(300 * (start - min(start / 3, 0.15) * week / 25)) for week in range(26)]
    texts = [t for n in counts for t in draws.choices(own, k=n) + draws.choices(others, k=300 - n)]
    days = [datetime(2024, 1, 1) + timedelta(weeks=row // 300) for row in range(len(texts))]
    shares = [group.shares[label] for group in model.report(texts, by=days).group_shares.values()]
    errors = Errors()
    for count, share in zip(counts, shares, strict=True):
        errors.add(count / 300, share.estimate or 0, share.low or 0, share.high or 0)

    def slope(values: Sequence[float]) -> float:
        return float(
            np.polyfit(range(26), values, 1)[0] / np.polyfit(range(26), counts, 1)[0] * 300
        )

    given, estimated = [share.share for share in shares], [share.estimate or 0 for share in shares]
    return [slope(given), slope(estimated), *errors.figures()]


def multi_label_table(bench: Bench) -> Table:
    name, table = "multilabel_goemotions", []
    model = TextClassifier(multi_label=True).fit(bench.path(name, "train"))
    texts, cells = zip(*bench.rows(name, "test"), strict=True)
    has = np.array([[label in cell.split("|") for label in model.classes_] for cell in cells])
    draws = np.random.default_rng(0)
    for mix in MIXES:
        errors, counting = Errors(), []
        for _ in range(SAMPLES):
            wanted = draws.dirichlet(np.ones(has.shape[1]))
            odds = np.ones(len(has)) if mix == MIXES[0] else has @ (wanted / has.sum(axis=0))
            rows = draws.choice(len(has), SAMPLE_ROWS, p=odds / odds.sum())
            shares = model.report([texts[row] for row in rows]).shares
            for label, truth in zip(model.classes_, has[rows].mean(axis=0).tolist(), strict=True):
                share = shares[label]
                errors.add(truth, share.estimate or 0, share.low or 0, share.high or 0)
                counting.append(abs(share.share - truth))
        table.append([mix, *points([mean(counting), *errors.figures()])])
    header = ["samples with", "counting", "estimate", "held, %", "width"]
    return Table("Shares with several labels a row", header, table, "The 28 labels of GoEmotions.")


def cost_table(bench: Bench) -> Table:
    table = []
    for name in bench.chosen(["imdb", "ag_news_subset", "sms_spam", "banking77"]):
        texts, path = [text for text, _ in bench.rows(name, "test")], bench.work / "dated.csv"
        rows = 30_000_000 * len(texts) // sum(map(len, texts))
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "brand", "time"])
            for row in range(rows):
                time = datetime(2024, 1, 1) + timedelta(seconds=row * 30_000_000 // rows)
                writer.writerow([texts[row % len(texts)], BRANDS[row % len(BRANDS)], time])
        predict = ["predict", "-m", trained(bench, name), path, "--text-column", "text"]
        ways = {
            "plain": [],
            "all": ["--summary"],
            "brand": ["--by", "brand"],
            "time": ["--by", "time"],
        }
        seconds = race({way: bench.timer(*predict, *more) for way, more in ways.items()}, budget=4)
        plain = seconds.pop("plain")
        table.append([name, duration(plain), *(ratio(each, plain) for each in seconds.values())])
    header = ["30 MB of", "`predict`", "`--summary`", "`--by brand`", "`--by time`"]
    note = "The time of a summary, as a multiple of that of writing the rows to /dev/null."
    return Table("The cost of a summary", header, table, note)


def run(bench: Bench) -> Iterator[Table]:
    yield from (error_table(bench, mix) for mix in MIXES)
    yield Table(
        "Shares of groups that the texts name",
        ["set", "mean probability", "estimate", "held, %", "width"],
        with_mean(bench, lambda name: brand_figures(bench, name)),
        f"The mean error in points. Each training and test text starts with one of {len(BRANDS)} "
        "made-up brands, which differ in their mix of labels.",
    )
    yield Table(
        "Shares over time",
        ["set", "fall counted, %", "fall estimated, %", "error", "held, %", "width"],
        with_mean(bench, lambda name: trend_figures(bench, name)),
        "One label's share falls by up to 15 points over 26 weeks of 300 rows. The first two "
        "columns say how much of that fall a straight line through the weeks finds.",
    )
    if bench.chosen(["multilabel_goemotions"]):
        yield multi_label_table(bench)
    yield cost_table(bench)
