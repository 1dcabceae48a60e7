"""The headline on IMDB: time and accuracy beside the peers, threads, memory and start-up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from benchmarks import peers
from benchmarks.contests import MAIN_KINDS, MAIN_VERBS, contest
from benchmarks.harness import Bench, Table, beside, duration, megabytes, percent, ratio
from benchmarks.peers import FastText, Result
from benchmarks.ways import Job, arguments, model_of
from benchmarks.workloads import IMDB

# For each setting of Vowpal Wabbit, the kind of ours that it takes turns with.
RIVALS = {"words": (peers.VW_WORDS, "multinomial"), "pairs": (peers.VW_PAIRS, "auto")}
OTHER_PEERS: list[tuple[str, str, peers.Peer]] = [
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
    def times(kind: str, way: str) -> tuple[float, float]:
        train, predict = (contest(bench, Job(verb, kind, IMDB)).seconds[way] for verb in MAIN_VERBS)
        return train, predict

    found = []
    for kind in MAIN_KINDS:
        scores = bench.json(*arguments(bench, Job("evaluate", kind, IMDB)))
        setting = "the default" if kind == "auto" else f"`--kind {kind}`"
        found.append(
            Entry("bayesift", setting, Result(*times(kind, "command"), scores["accuracy"]))
        )
    for setting, (rival, kind) in RIVALS.items():
        accuracy = peers.measure(bench, rival, "imdb").accuracy
        found.append(Entry("Vowpal Wabbit", setting, Result(*times(kind, "peer"), accuracy)))
    for tool, setting, peer in OTHER_PEERS:
        if peers.is_wanted(bench, peer):
            found.append(Entry(tool, setting, peers.measure(bench, peer, "imdb")))
    return found


def imdb(bench: Bench) -> Table:
    rows = [
        [
            f"{entry.tool}, {entry.setting}",
            duration(entry.result.train_seconds),
            duration(entry.result.predict_seconds),
            percent(entry.result.accuracy),
        ]
        for entry in entries(bench)
    ]
    note = (
        "25,000 reviews (33 MB) to train on, and as many to predict. fastText has its defaults for "
        "words, and `-wordNgrams 2 -dim 10 -lr 0.5 -epoch 10` for pairs."
    )
    return Table("IMDB", ["", "train", "predict", "accuracy, %"], rows, note)


def instruction_sets(bench: Bench) -> Table:
    rows = []
    for verb in MAIN_VERBS:
        for kind in MAIN_KINDS:
            seconds = contest(bench, Job(verb, kind, IMDB)).seconds
            rows.append(
                [
                    f"{verb} `{kind}`",
                    *(beside(seconds[way], seconds["peer"]) for way in ["command", "AVX2"]),
                    duration(seconds["reading"]),
                    ratio(seconds["command"], seconds["reading"]),
                ]
            )
    header = ["", "the widest vectors", "AVX2 alone", "`wc -l`", "of the time to read the file"]
    note = "In brackets: how many times as fast as Vowpal Wabbit."
    return Table("IMDB: instruction sets, and the speed of reading", header, rows, note)


def footprint(bench: Bench) -> Table:
    rows = []
    for kind in MAIN_KINDS:
        model = model_of(bench, kind, IMDB)
        peak = bench.usage(bench.command, *arguments(bench, Job("train", kind, IMDB))).peak_bytes
        cold = bench.seconds("predict", "-m", model, "-t", "A slow start, but a wonderful film.")
        rows.append([f"`{kind}`", megabytes(peak), megabytes(model.stat().st_size), duration(cold)])
    header = ["", "peak memory in training", "model file", "one text from a cold start"]
    return Table("IMDB: memory and start-up", header, rows)


def run(bench: Bench) -> Iterator[Table]:
    for table in (imdb, instruction_sets, footprint):
        yield table(bench)
