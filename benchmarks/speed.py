"""IMDB beside every peer, for the README's chart, and the size and start-up of its models."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from benchmarks import peers
from benchmarks.contests import MAIN_KINDS, MAIN_VERBS
from benchmarks.harness import Bench, Table, duration, megabytes, ratio
from benchmarks.peers import FastText, Result
from benchmarks.ways import Job, arguments, model_of
from benchmarks.workloads import IMDB

DEFAULT = "the default"
PEERS: list[tuple[str, str, peers.Peer]] = [
    ("Vowpal Wabbit", "words", peers.VW_WORDS),
    ("Vowpal Wabbit", "pairs", peers.VW_PAIRS),
    ("Vowpal Wabbit", "triples", peers.VW_TRIPLES),
    ("fastText", "words", FastText()),
    ("fastText", "pairs", FastText("-wordNgrams 2 -dim 10 -lr 0.5 -epoch 10")),
    ("scikit-learn", "MultinomialNB", peers.SKLEARN_NB),
    ("scikit-learn", "tf-idf of pairs and LinearSVC", peers.SKLEARN_SVM),
]


@dataclass(frozen=True)
class Entry:
    tool: str
    setting: str
    result: Result


@cache
def entries(bench: Bench) -> list[Entry]:
    found = []
    for kind in MAIN_KINDS:
        train, predict = (
            bench.seconds(*arguments(bench, Job(verb, kind, IMDB))) for verb in MAIN_VERBS
        )
        scores = bench.json(*arguments(bench, Job("evaluate", kind, IMDB)))
        setting = DEFAULT if kind == "auto" else f"`--kind {kind}`"
        found.append(Entry("bayesift", setting, Result(train, predict, scores["accuracy"])))
    for tool, setting, peer in PEERS:
        if peers.is_wanted(bench, peer):
            found.append(Entry(tool, setting, peers.measure(bench, peer, "imdb")))
    return found


def other_peers(bench: Bench) -> Table:
    ours = next(entry.result for entry in entries(bench) if entry.setting == DEFAULT)
    rows = [
        [
            f"{entry.tool}, {entry.setting}",
            *(
                f"{duration(theirs)} ({ratio(theirs, own)})"
                for theirs, own in [
                    (entry.result.train_seconds, ours.train_seconds),
                    (entry.result.predict_seconds, ours.predict_seconds),
                ]
            ),
        ]
        for entry in entries(bench)
        if entry.tool not in ("bayesift", "Vowpal Wabbit")
    ]
    note = (
        "On IMDB. In brackets: of the time of our default. fastText has its defaults for words, "
        "and `-wordNgrams 2 -dim 10 -lr 0.5 -epoch 10` for pairs."
    )
    return Table("Beside fastText and scikit-learn", ["", "train", "predict"], rows, note)


def footprint(bench: Bench) -> Table:
    rows = []
    for kind in MAIN_KINDS:
        model = model_of(bench, kind, IMDB)
        cold = bench.seconds("predict", "-m", model, "-t", "A slow start, but a wonderful film.")
        rows.append([f"`{kind}`", megabytes(model.stat().st_size), duration(cold)])
    return Table("Models of IMDB", ["", "model file", "one text from a cold start"], rows)


def run(bench: Bench) -> Iterator[Table]:
    for table in (other_peers, footprint):
        yield table(bench)
