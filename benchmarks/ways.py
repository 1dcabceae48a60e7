"""One job, done in each way that bayesift offers: the command, C++, Python and HTTP.

Each way is a context manager that prepares the job and gives a Timer for it.
"""

import copy
import http.client
import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlsplit

import bayesift
from benchmarks.harness import Bench, Timer, timer
from benchmarks.load import serving
from benchmarks.workloads import Workload

TEXTS_A_REQUEST = 5000


@dataclass(frozen=True)
class Job:
    verb: str
    kind: str
    workload: Workload

    def __str__(self) -> str:
        return f"`{self.verb}`, `{self.kind}`, {self.workload.title}"


@cache
def model_of(bench: Bench, kind: str, workload: Workload, part: str = "train") -> Path:
    model = bench.work / f"{workload.name}.{part}.{kind}.model"
    bench.run("train", workload.path(bench, part), "--kind", kind, "-o", model)
    return model


def predicting(bench: Bench, model: Path, *rows: Path) -> list[object]:
    return ["predict", "-m", model, *rows, "--keep", "none", "-o", bench.work / "predictions.csv"]


def arguments(bench: Bench, job: Job) -> list[object]:
    path, output = partial(job.workload.path, bench), ["-o", bench.work / "result.model"]
    model = partial(model_of, bench, job.kind, job.workload)
    verbs: dict[str, Callable[[], list[object]]] = {
        "train": lambda: ["train", path("train"), "--kind", job.kind, *output],
        "predict": lambda: predicting(bench, model(), path("test")),
        "predict --reasons": lambda: [*predicting(bench, model(), path("test")), "--reasons", 3],
        "evaluate": lambda: ["evaluate", "-m", model(), path("test")],
        "explain": lambda: ["explain", "-m", model(), path("new"), "--json"],
        "update": lambda: ["update", "-m", model(), path("new"), *output],
        "forget": lambda: ["forget", "-m", model(), path("old"), *output],
        "merge": lambda: ["merge", model("half0"), model("half1"), *output],
        "compact": lambda: ["compact", "-m", model(), *output],
        "audit": lambda: ["audit", path("train")],
        "inspect": lambda: ["inspect", "-m", model()],
        "tokenize": lambda: ["tokenize", path("test")],
    }
    return verbs[job.verb]()


@contextmanager
def command(bench: Bench, job: Job, *options: object) -> Iterator[Timer]:
    yield bench.timer(*arguments(bench, job), *options)


@contextmanager
def cpp(bench: Bench, job: Job) -> Iterator[Timer]:
    paths = [job.workload.path(bench, part) for part in ["train", "test", "new", "old"]]
    argv = [str(word) for word in [bench.program("bench_library"), job.kind, *paths]]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

        def ask() -> float:
            assert driver.stdin and driver.stdout
            print(job.verb, file=driver.stdin, flush=True)
            return float(driver.stdout.readline())

        yield ask


@contextmanager
def python(bench: Bench, job: Job) -> Iterator[Timer]:
    def lists(part: str) -> list[list[str]]:
        return [list(column) for column in zip(*bench.rows(job.workload.name, part), strict=True)]

    def load(part: str = "train") -> bayesift.TextClassifier:
        return bayesift.TextClassifier.load(model_of(bench, job.kind, job.workload, part))

    model = load("half0" if job.verb == "merge" else "train")
    other = load("half1") if job.verb == "merge" else model
    parts = {
        "predict": "test",
        "evaluate": "test",
        "explain": "new",
        "update": "new",
        "forget": "old",
    }
    texts, labels = lists(parts.get(job.verb, "train"))
    verbs: dict[str, Callable[[], object]] = {
        "train": lambda: bayesift.TextClassifier(job.kind).fit(texts, labels),
        "predict": lambda: model.predict(texts),
        "evaluate": lambda: model.evaluate(texts, labels),
        "explain": lambda: [model.explain(text) for text in texts],
        # `partial_fit` puts its work off until an answer is wanted.
        "update": lambda: copy.copy(model).partial_fit(texts, labels).predict(texts[:1]),
        "forget": lambda: copy.copy(model).forget(texts, labels),
        "merge": lambda: copy.copy(model).merge(other),
        "compact": model.compact,
        "audit": lambda: model.audit(texts, labels),
    }
    yield timer(verbs[job.verb])


@contextmanager
def over_http(bench: Bench, job: Job) -> Iterator[Timer]:
    """One client, which waits for each answer. Making and parsing its JSON is not counted."""
    model = model_of(bench, job.kind, job.workload)
    if job.verb == "explain":
        questions: list[object] = [
            {"text": text} for text, _ in bench.rows(job.workload.name, "new")
        ]
    else:
        texts = [text for text, _ in bench.rows(job.workload.name, "test")]
        starts = range(0, len(texts), TEXTS_A_REQUEST)
        questions = [{"texts": texts[start : start + TEXTS_A_REQUEST]} for start in starts]
    bodies = [json.dumps(question, ensure_ascii=False).encode() for question in questions]
    with (
        serving(bench, model) as url,
        closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection,
    ):

        def ask() -> None:
            for body in bodies:
                connection.request("POST", f"/v1/{job.verb}", body)
                response = connection.getresponse()
                answer = response.read()
                if response.status != 200:
                    raise RuntimeError(f"{job}: status {response.status}: {answer.decode()}")

        yield timer(ask)


WAYS: dict[str, Callable[[Bench, Job], AbstractContextManager[Timer]]] = {
    "command": command,
    "one thread": lambda bench, job: command(bench, job, "--threads", 1),
    "C++": cpp,
    "Python": python,
    "HTTP": over_http,
}
