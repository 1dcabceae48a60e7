"""Starting servers on loopback, and loading them with wrk."""

import json
import subprocess
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench, execute

SHORT_TEXT = "A slow start, but the acting is wonderful and the ending stayed with me."

# wrk counts an answer that is not 2xx or 3xx under errors.status.
SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = io.open([[%s]]):read("*a")
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


@dataclass
class Load:
    """What wrk saw. Times are in seconds."""

    requests: int
    per_second: float
    median: float
    slowest_hundredth: float
    errors: int


def load(bench: Bench, url: str, texts: Sequence[str], connections: int, seconds: int) -> Load:
    """Each connection asks for `texts` again as soon as it is answered."""
    body, script = (bench.work / f"{len(texts)}.{ending}" for ending in ["json", "lua"])
    body.write_text(json.dumps({"texts": texts}))
    script.write_text(SCRIPT % body)
    options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script]
    figures = execute("wrk", *options, f"{url}v1/predict").splitlines()[-1]
    requests, microseconds, median, tail, errors = map(float, figures.split())
    return Load(int(requests), 1e6 * requests / microseconds, median / 1e6, tail / 1e6, int(errors))


@contextmanager
def serving(bench: Bench, model: Path) -> Iterator[str]:
    """Gives the server's address."""
    argv = [str(bench.command), "serve", "-m", str(model), "--port", "0", "--json", "--quiet"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


def metric(url: str, name: str) -> float:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}metrics") as page:
        lines = page.read().decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))
