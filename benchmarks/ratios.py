"""How many times as fast as Vowpal Wabbit the command is, on small, large and short texts."""

import os
from collections.abc import Iterator

from benchmarks.contests import peer_ngrams, vowpal_wabbit
from benchmarks.harness import Bench, Table, duration, megabytes, race, ratio
from benchmarks.ways import Job, arguments
from benchmarks.workloads import IMDB, SHORT_TEXTS, TEN_TIMES_IMDB

# Each job, with the ratio that the project aims for.
AIMS = {
    Job("train", "auto", IMDB): 3,
    Job("predict", "auto", IMDB): 4,
    Job("train", "auto", TEN_TIMES_IMDB): 2,
    Job("predict", "auto", TEN_TIMES_IMDB): 3,
    Job("train", "auto", SHORT_TEXTS): 2,
    Job("predict", "auto", SHORT_TEXTS): 4,
    Job("train", "nbsvm", IMDB): 2.5,
    Job("train", "nbsvm", TEN_TIMES_IMDB): 1.5,
    Job("train", "multinomial", IMDB): 6,
    Job("predict", "multinomial", IMDB): 6,
}
RATIO = "times as fast"


def row(bench: Bench, job: Job) -> list[str]:
    argv, peer = arguments(bench, job), vowpal_wabbit(peer_ngrams(job), job.workload)
    timers = {
        "ours": bench.timer(*argv),
        "AVX2": bench.timer(*argv, env={"BAYESIFT_SIMD": "avx2"}),
        "one thread": bench.timer(*argv, "--threads", 1),
        "peer": peer.timer(bench, job.workload.name_for_peers(bench), job.verb),
    }
    peak = bench.usage(bench.command, *argv, "--quiet").peak_bytes
    os.sync()  # Or saving a model would wait for the files that were just prepared.
    seconds = race(timers, budget=6 if job.workload == IMDB else 15)
    return [
        f"{job.verb} `{job.kind}`, {job.workload.title}",
        duration(seconds["ours"]),
        duration(seconds["peer"]),
        ratio(seconds["peer"], seconds["ours"]),
        ratio(seconds["peer"], seconds["AVX2"]),
        f"{AIMS[job]}x",
        ratio(seconds["one thread"], seconds["ours"]),
        megabytes(peak),
    ]


def run(bench: Bench) -> Iterator[Table]:
    header = ["", "bayesift", "Vowpal Wabbit", RATIO, "with AVX2 alone", "aim"]
    header += ["gain from threads", "peak memory"]
    rows = [row(bench, job) for job in AIMS if bench.chosen([job.workload.source])]
    note = (
        "Vowpal Wabbit gets words beside `multinomial`, pairs beside `auto`, which is the default, "
        "and triples beside `nbsvm`. The gain from threads is that of all cores over one."
    )
    yield Table("Beside Vowpal Wabbit", header, rows, note)
