"""What each text step costs, the two classic recipes, and several labels a row."""

from collections.abc import Iterator, Sequence
from statistics import mean

from benchmarks import peers
from benchmarks.harness import Bench, Table, duration, percent, race, ratio
from benchmarks.peers import FastText
from benchmarks.ways import predicting

STEPS = [
    "--tokens letters",
    "--tokens alphanumeric",
    "--tokens whitespace",
    "--tokens sklearn --keep-html",
    "--strip-urls",
    "--locale tr",
    "--stop-words english",
    "--stem english",
    "--lemmatize",
    "--lemmatize-verbs",
    "--max-features 3000",
    "--min-count 5",
]
LETTERS = "--kind multinomial --tokens letters --unknown smooth"
LEMMAS = (
    "--kind multinomial --tokens alphanumeric --strip-urls --stop-words english --lemmatize "
    "--max-features 3000"
)
EMOTIONS = "multilabel_goemotions"
OVA_PEERS = [
    FastText("-loss ova -lr 0.5"),
    FastText("-loss ova -lr 0.5 -epoch 25 -dim 20 -wordNgrams 2"),
]


def text_steps(bench: Bench) -> Table:
    train = ["train", bench.path("imdb", "train"), "-o", bench.work / "step.model"]
    kinds = ["multinomial", "auto"]
    columns = []
    for kind in kinds:
        timers = {step: bench.timer(*train, "--kind", kind, *step.split()) for step in ["", *STEPS]}
        plain, *others = race(timers, budget=8).values()
        columns.append([duration(plain), *(f"{duration(s)} ({ratio(s, plain)})" for s in others)])
    rows = list(zip(["none", *(f"`{step}`" for step in STEPS)], *columns, strict=True))
    note = "Training on IMDB. In brackets: of the time without the step."
    return Table("Text steps", ["step", *(f"`{kind}`" for kind in kinds)], rows, note)


def recipes(bench: Bench) -> Table:
    train, test = bench.path("imdb", "train"), bench.path("imdb", "test")

    def row(title: str, *arguments: object, seeds: Sequence[int] = range(1, 6)) -> list[str]:
        runs = [bench.json("evaluate", *arguments, "--seed", seed) for seed in seeds]
        seconds = bench.seconds("evaluate", *arguments)
        return [title, percent(mean(run["accuracy"] for run in runs)), duration(seconds)]

    model = bench.work / "letters.model"
    bench.run("train", train, *LETTERS.split(), "-o", model)
    published = bench.json("evaluate", "-m", model, test)["accuracy"]
    rows = [
        ["letters, the published split", percent(published), ""],
        row("letters, 75/25 of the training part", train, *LETTERS.split()),
    ]
    for variant in ["--presence", "--denominator rows --presence-at-predict"]:
        options = f"{LEMMAS} {variant}".split()
        rows.append(row(f"lemmas with `{variant}`, 75/25 of both parts", train, test, *options))
    note = f"Letters: `{LETTERS}`. Lemmas: `{LEMMAS}`. Random splits are the mean of five seeds."
    return Table("Classic recipes on IMDB", ["", "accuracy, %", "whole `evaluate`"], rows, note)


def micro_f1(predicted: Sequence[set[str]], truth: Sequence[set[str]]) -> float:
    right = sum(len(ours & true) for ours, true in zip(predicted, truth, strict=True))
    return 2 * right / (sum(map(len, predicted)) + sum(map(len, truth)))


def ova_row(bench: Bench, peer: FastText) -> list[str]:
    thresholds = [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]
    train_seconds, predict_seconds, lines = peer.run(
        bench, EMOTIONS, "predict-prob", -1, min(thresholds)
    )
    scored = [
        dict(zip(words[::2], map(float, words[1::2]), strict=True))
        for words in map(str.split, lines)
    ]
    truth = [set(labels.split("|")) for _, labels in peers.prepared(bench, EMOTIONS, "test")]
    best = max(
        micro_f1([{label for label in row if row[label] >= least} for row in scored], truth)
        for least in thresholds
    )
    return [str(peer), duration(train_seconds), duration(predict_seconds), percent(best)]


def several_labels(bench: Bench) -> Table:
    model, test = bench.work / "emotions.model", bench.path(EMOTIONS, "test")
    options = ["--multi-label", "--label-separator", "|"]
    train_seconds = bench.seconds("train", bench.path(EMOTIONS, "train"), *options, "-o", model)
    predict_seconds = bench.seconds(*predicting(bench, model, test))
    score = bench.json("evaluate", "-m", model, test, "--label-separator", "|")["micro_f1"]
    rows = [
        [
            "bayesift, `--multi-label`",
            duration(train_seconds),
            duration(predict_seconds),
            percent(score),
        ]
    ]
    rows += [ova_row(bench, peer) for peer in OVA_PEERS if peers.is_wanted(bench, peer)]
    note = "fastText gets the threshold that is best on the test part; we keep our default."
    return Table(
        "GoEmotions: 28 labels, several a row", ["", "train", "predict", "micro F1, %"], rows, note
    )


def run(bench: Bench) -> Iterator[Table]:
    for table in (text_steps, recipes, several_labels):
        yield table(bench)
