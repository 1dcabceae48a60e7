"""`bayesift serve` beside scikit-learn behind FastAPI, with wrk on the same cores."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import joblib
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.harness import ROOT, Bench, Table, duration, ratio
from benchmarks.load import SHORT_TEXT, Load, load, serving

CONNECTIONS = 32
SECONDS = 3


@contextmanager
def serving_peer(bench: Bench) -> Iterator[str]:
    texts, labels = zip(*bench.rows("imdb", "train"), strict=True)
    path = bench.work / "pipeline.joblib"
    joblib.dump(make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, labels), path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    workers = len(os.sched_getaffinity(0))
    argv = [sys.executable, "-m", "uvicorn", "benchmarks.fastapi_peer:app", "--no-access-log"]
    argv += ["--host=127.0.0.1", f"--port={port}", f"--workers={workers}"]
    environment = {**os.environ, "PEER_PIPELINE": str(path), "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(argv, cwd=ROOT, env=environment, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr
            for _ in range(workers):
                next(line for line in process.stderr if b"startup complete" in line)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()
            process.communicate()


def short_texts(bench: Bench, url: str, reviews: list[str]) -> Table:
    def ask(address: str) -> Load:
        load(bench, address, [SHORT_TEXT], CONNECTIONS, 1)
        return load(bench, address, [SHORT_TEXT], CONNECTIONS, SECONDS)

    ours = ask(url)
    with ThreadPoolExecutor() as pool:
        batches = pool.submit(load, bench, url, reviews, 2, 1 + SECONDS)
        beside_batches = ask(url)
        batches.result()
    with serving_peer(bench) as address:
        peer = ask(address)
    rows = [
        [
            title,
            f"{seen.per_second:,.0f}",
            duration(seen.median),
            duration(seen.slowest_hundredth),
            seen.errors,
            ratio(seen.per_second, peer.per_second),
        ]
        for title, seen in [
            ("bayesift", ours),
            (f"bayesift, while two clients send batches of {len(reviews):,}", beside_batches),
            ("MultinomialNB, FastAPI and uvicorn, a worker a core", peer),
        ]
    ]
    header = ["", "requests a second", "median", "99th percentile", "errors", "of the peer's rate"]
    note = f"IMDB, {CONNECTIONS} connections, {SECONDS} seconds after one of warming up."
    return Table("The server, with one short text a request", header, rows, note)


def batches(bench: Bench, url: str, model: Path, reviews: list[str]) -> Table:
    seconds = bench.seconds("predict", "-m", model, bench.path("imdb", "test"), "--keep", "none")
    command = len(reviews) / seconds
    rows: list[list[object]] = [["`bayesift predict`", f"{command:,.0f}", "", ""]]
    for size, connections in [(1000, 1), (1000, 4), (len(reviews), 1)]:
        seen = load(bench, url, reviews[:size], connections, SECONDS)
        rate = size * seen.per_second
        title = f"{size:,} a request, {connections} at once"
        rows.append([title, f"{rate:,.0f}", seen.errors, ratio(rate, command)])
    header = ["", "rows a second", "errors", "of the command's rate"]
    return Table("Batches of IMDB reviews", header, rows)


def run(bench: Bench) -> Iterator[Table]:
    model = bench.work / "served.model"
    bench.run("train", bench.path("imdb", "train"), "-o", model)
    reviews = [text for text, _ in bench.rows("imdb", "test")]
    with serving(bench, model) as url:
        yield short_texts(bench, url, reviews[:10_000])
        yield batches(bench, url, model, reviews)
