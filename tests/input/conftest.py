"""Ways to see what the command makes of a file."""

import re
import shlex
import subprocess

import pytest

ANSWER = ("prediction", "confidence", "known")


@pytest.fixture
def save(tmp_path):
    """`save("a.csv", content)` writes text as UTF-8, or bytes, and returns the path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def train(cli, tmp_path):
    """Trains a textbook model into `train.model`, and returns the finished process."""

    def run(*arguments, **options):
        kind = () if "--kind" in arguments else ("--kind", "multinomial")
        return cli("train", *arguments, *kind, "-o", run.model, **options)

    run.model = tmp_path / "trained.bsm"
    return run


@pytest.fixture
def learnt(cli, train):
    """Each class's rows and each word's counts, which are the same for the same data."""

    def run(*arguments, **options):
        train(*arguments, **options)
        classes = cli.json("inspect", "-m", train.model)["classes"]
        counts = cli("inspect", "-m", train.model, "--counts").stdout
        return {each["label"]: each["rows"] for each in classes}, counts

    return run


@pytest.fixture
def refusal(cli, tmp_path):
    """The error of training on some files."""

    def run(*arguments, **options):
        return cli.error("train", *arguments, "-o", tmp_path / "never.bsm", **options)

    return run


@pytest.fixture
def advice(refusal):
    """`advice("--where", path)` gives the options, from that one on, that the error says to add."""

    def run(option, *arguments):
        error = refusal(*arguments)
        value = r"""(?:'[^']*'|"'"|,|\d+|\w+=\w+)(?=[ .,]|$)"""
        found = re.search(rf"{option}(?: {value})?(?: --[a-z-]+(?: {value})?)*", error)
        assert found, error
        return shlex.split(found[0])

    return run


@pytest.fixture
def converted(refusal, tmp_path):
    """Runs the shell command that ends the error for some files, and returns the file it made."""

    def run(*paths, placeholders=("FILE",)):
        error = refusal(*paths)
        found = re.search(r": ((?:sed|awk|paste) .* > (\S+))$", error)
        assert found, error
        command = found[1]
        for placeholder, path in zip(placeholders, paths, strict=True):
            command = command.replace(placeholder, shlex.quote(str(path)))
        subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True)
        return tmp_path / found[2]

    return run


@pytest.fixture(scope="session")
def model(cli, tmp_path_factory):
    """Calls "red" a and "blue" b, from a column "review"."""
    path = tmp_path_factory.mktemp("model") / "colours.bsm"
    rows = "review,label\nred red blue,a\nblue blue red,b\n"
    cli("train", "-", "--kind", "multinomial", "-o", path, stdin=rows)
    return path


@pytest.fixture
def records(cli, model):
    """The cells of each row that `predict` reads, by column."""

    def run(*arguments, **options):
        rows = cli.predict(model, *arguments, **options)
        return [{key: cell for key, cell in row.items() if key not in ANSWER} for row in rows]

    return run
