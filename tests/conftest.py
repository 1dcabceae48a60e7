"""Fixtures that all the pytest suites share: the built command and the real data."""

import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

collect_ignore = [] if "BAYESIFT_EXE" in os.environ else ["windows"]


class Command:
    """Runs the built command. `cli("train", path, "-o", model)` insists on exit status 0."""

    def __init__(self, path):
        self.path = path

    def argv(self, *arguments):
        return [str(self.path), *map(str, arguments)]

    def __call__(self, *arguments, stdin="", status=0, **options):
        """Returns the finished process. Its output is decoded, with line ends left as they are."""
        done = subprocess.run(
            self.argv(*arguments),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=300,
            check=False,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def predict(self, model, *arguments, **options):
        """One dictionary for each row predicted."""
        done = self("predict", "-m", model, *arguments, "--format", "jsonl", **options)
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def error(self, *arguments, status=1, **options):
        """The one line that a failing command gives."""
        done = self(*arguments, "--quiet", status=status, **options)
        assert done.stderr.startswith("bayesift: ")
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def cli():
    """The command at $BAYESIFT_COMMAND, else that of the release build."""
    path = Path(os.environ.get("BAYESIFT_COMMAND", ROOT / "build/release/bayesift"))
    if not path.is_file():
        pytest.fail(f"{path} is not built; run scripts/test build")
    return Command(path.resolve())


@pytest.fixture(scope="session")
def reviews():
    """The bundled example, with columns product, review and sentiment."""
    return ROOT / "examples/reviews.csv"


@pytest.fixture(scope="session")
def data():
    """The folder of real data. Tests that need it are skipped without it, but fail in CI."""
    folder = Path(os.environ.get("BAYESIFT_DATA", ROOT.parent / "shared/data"))
    if not (folder / "sets").is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"no data in {folder}; set BAYESIFT_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def data_set(data, tmp_path_factory):
    """`data_set("imdb", "train")` is the path of that part as plain CSV."""
    folder = tmp_path_factory.mktemp("sets")

    def unpack(name, part):
        path = folder / f"{name}.{part}.csv"
        if not path.exists():
            path.write_bytes(gzip.decompress((data / f"sets/{name}/{part}.csv.gz").read_bytes()))
        return path

    return unpack
