"""The server under load while its model is replaced every second."""

import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import Bench, Table, megabytes
from benchmarks.load import SHORT_TEXT, load, metric, serving

PARTS = 5


def run(bench: Bench) -> Iterator[Table]:
    seconds = 300 if bench.slow_peers else 10
    models = [bench.work / f"soak.{part}.model" for part in ["train", "test"]]
    for model, part in zip(models, ["train", "test"], strict=True):
        bench.run("train", bench.path("imdb", part), "-o", model)
    reviews = [text for text, _ in bench.rows("imdb", "test")[:500]]
    served, following = bench.work / "soak.model", bench.work / "soak.next"
    os.link(models[1], served)

    memory = []
    with serving(bench, served) as url, ThreadPoolExecutor() as pool:
        clients = [
            pool.submit(load, bench, url, texts, connections, seconds)
            for texts, connections in [([SHORT_TEXT], 32), (reviews, 1)]
        ]
        start = time.monotonic()
        for second in range(seconds):
            os.link(models[second % 2], following)
            following.replace(served)
            time.sleep(max(0, start + second + 1 - time.monotonic()))
            memory.append(metric(url, "process_resident_memory_bytes"))
        loads = [client.result() for client in clients]
        rows: list[list[object]] = [
            ["requests", f"{sum(seen.requests for seen in loads):,}"],
            ["errors", sum(seen.errors for seen in loads)],
            ["models put to use", round(metric(url, "bayesift_model_reloads_total"))],
            ["models refused", round(metric(url, "bayesift_model_reload_failures_total"))],
        ]
    step = seconds // PARTS
    for first in range(0, seconds, step):
        middle = statistics.median(memory[first : first + step])
        rows.append([f"median memory, {first} to {first + step} s", megabytes(middle)])
    rows.append(["most memory seen", megabytes(max(memory))])
    note = "Short texts and batches, with two models of IMDB taking turns."
    yield Table(f"{seconds} seconds with the model replaced every second", ["", ""], rows, note)
