"""Training and predicting: time beside the peers, memory, other scripts, start-up and threads."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import Bench, Table, duration, megabytes, percent, process_seconds, ratio
from benchmarks.peers import FastText, Peer, Result, VowpalWabbit

KINDS = ["multinomial", "auto", "nbsvm"]
IMDB_PEERS: list[Peer] = [
    *(VowpalWabbit(size) for size in (1, 2, 3)),
    FastText(),
    FastText("-wordNgrams 2 -dim 10 -lr 0.5 -epoch 10"),
    peers.SKLEARN_NB,
    peers.SKLEARN_NB_PAIRS,
    peers.SKLEARN_SVM,
]


def model_path(bench: Bench, kind: str, name: str) -> Path:
    return bench.work / f"{name}.{kind}.model"


def training(bench: Bench, kind: str, name: str) -> list[object]:
    return ["train", bench.path(name, "train"), "--kind", kind, "-o", model_path(bench, kind, name)]


def predicting(bench: Bench, model: Path, rows: Path) -> list[object]:
    return ["predict", "-m", model, rows, "--keep", "none", "-o", bench.work / "predictions.csv"]


@cache
def measure(bench: Bench, kind: str, name: str) -> Result:
    model, test = model_path(bench, kind, name), bench.path(name, "test")
    return Result(
        bench.seconds(*training(bench, kind, name)),
        bench.seconds(*predicting(bench, model, test)),
        bench.json("evaluate", "-m", model, test)["accuracy"],
    )


def cells(result: Result) -> list[str]:
    return [
        duration(result.train_seconds),
        duration(result.predict_seconds),
        percent(result.accuracy),
    ]


def imdb(bench: Bench) -> Table:
    rows = [[f"bayesift, `{kind}`", *cells(measure(bench, kind, "imdb"))] for kind in KINDS]
    for peer in IMDB_PEERS:
        if peers.is_wanted(bench, peer):
            rows.append([str(peer), *cells(peers.measure(bench, peer, "imdb"))])
    note = "25,000 reviews (33 MB) to train on, and as many to predict. We start from the raw CSV."
    return Table("IMDB", ["", "train", "predict", "accuracy, %"], rows, note)


def imdb_ratios(bench: Bench) -> Table:
    rows = []
    for kind, train_ngrams, predict_ngrams in [
        ("multinomial", 1, 1),
        ("auto", 2, 2),
        ("nbsvm", 3, 2),
    ]:
        ours = measure(bench, kind, "imdb")
        trainer, predictor = VowpalWabbit(train_ngrams), VowpalWabbit(predict_ngrams)
        train = ratio(peers.measure(bench, trainer, "imdb").train_seconds, ours.train_seconds)
        predict = ratio(
            peers.measure(bench, predictor, "imdb").predict_seconds, ours.predict_seconds
        )
        rows.append([f"`{kind}`", f"{train} {trainer}", f"{predict} {predictor}"])
    return Table("IMDB, as a multiple of the fastest peer's speed", ["", "train", "predict"], rows)


def footprint(bench: Bench) -> Table:
    rows = []
    for kind in KINDS:
        model = model_path(bench, kind, "imdb")
        peak = bench.peak_bytes(bench.command, *training(bench, kind, "imdb"))
        cold = bench.seconds("predict", "-m", model, "-t", "A slow start, but a wonderful film.")
        rows.append([f"`{kind}`", megabytes(peak), megabytes(model.stat().st_size), duration(cold)])
    header = ["", "peak memory in training", "model file", "one text from a cold start"]
    return Table("IMDB: memory and start-up", header, rows)


def threads(bench: Bench) -> Table:
    rows = []
    for kind in KINDS:
        measure(bench, kind, "imdb")
        predict = predicting(bench, model_path(bench, kind, "imdb"), bench.path("imdb", "test"))
        for verb in [training(bench, kind, "imdb"), predict]:
            one, every = bench.seconds(*verb, "--threads", 1), bench.seconds(*verb)
            avx2 = bench.seconds(*verb, env={"BAYESIFT_SIMD": "avx2"})
            rows.append(
                [
                    f"{verb[0]}, `{kind}`",
                    duration(one),
                    duration(every),
                    ratio(one, every),
                    duration(avx2),
                ]
            )
    read = duration(process_seconds("wc", "-l", bench.path("imdb", "train")))
    header = ["", "one thread", "all threads", "gain", "all threads, no wider than AVX2"]
    return Table("IMDB: threads and instruction sets", header, rows, f"`wc -l` takes {read}.")


def pipe(bench: Bench) -> Table:
    reviews = bench.rows("imdb", "train")
    script = 'cat "$1" | "$2" train - --kind multinomial --quiet -o "$3"'
    rows, times = [], []
    for copies in (1, 10):
        source = bench.write_rows("copies.csv", reviews * copies)
        argv = ["sh", "-c", script, "sh", source, bench.command, bench.work / "pipe.model"]
        times.append(process_seconds(*argv))
        rows.append(
            [
                str(copies),
                duration(times[-1]),
                ratio(times[-1], times[0]),
                megabytes(bench.peak_bytes(*argv)),
            ]
        )
        source.unlink()
    header = ["copies of IMDB", "train", "of one copy's time", "peak memory"]
    return Table("Through a pipe, `multinomial`", header, rows)


def scripts(bench: Bench) -> Table:
    size = bench.path("imdb", "train").stat().st_size
    model = bench.work / "script.model"
    rows, speeds = [], []
    for name in ["imdb", *bench.chosen(["zh_waimai_10k", "th_wisesight", "de_germeval2018"])]:
        copies = round(size / bench.path(name, "train").stat().st_size)
        source = bench.write_rows("copies.csv", bench.rows(name, "train") * copies)
        verbs = [
            ["train", source, "--kind", "multinomial", "-o", model],
            predicting(bench, model, source),
        ]
        speeds.append([source.stat().st_size / bench.seconds(*verb) for verb in verbs])
        pairs = zip(speeds[-1], speeds[0], strict=True)
        rows.append([name, *(f"{megabytes(ours)}/s ({ratio(ours, base)})" for ours, base in pairs)])
    note = "Each training part is repeated to IMDB's size. In brackets: of IMDB's speed."
    return Table("Other scripts, `multinomial`", ["", "train", "predict"], rows, note)


def many_classes(bench: Bench) -> Table:
    families = ["Vowpal Wabbit", *(["fastText"] if bench.slow_peers else [])]
    rows = []
    for name in bench.chosen(["20newsgroups", "banking77"]):
        ours = measure(bench, "auto", name)
        rows.append([f"{name}: bayesift, `auto`", *cells(ours), "", ""])
        for family in families:
            peer = peers.most_accurate(bench, family, name)
            theirs = peers.measure(bench, peer, name)
            train = ratio(theirs.train_seconds, ours.train_seconds)
            predict = ratio(theirs.predict_seconds, ours.predict_seconds)
            rows.append([f"{name}: {peer}", *cells(theirs), train, predict])
    header = ["", "train", "predict", "accuracy, %", "of our time to train", "to predict"]
    return Table("20 and 77 classes", header, rows, "Each peer is at its more accurate setting.")


def run(bench: Bench) -> Iterator[Table]:
    for table in (imdb, imdb_ratios, footprint, threads, pipe, scripts, many_classes):
        yield table(bench)
