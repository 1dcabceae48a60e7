"""Help, bad usage, bad data, and the files that a failure must leave whole."""

import re
import subprocess
from pathlib import Path

import pytest

ROWS = [("a", "red"), ("b", "blue")]


def verbs(cli):
    return re.findall(r"^  (\w+)  +[A-Z]", cli("--help").stdout, re.MULTILINE)


def test_each_verb_has_help_with_an_example(cli):
    assert {"train", "predict", "evaluate", "forget", "audit"} <= set(verbs(cli))
    for verb in verbs(cli):
        text = cli(verb, "--help").stdout
        assert re.search(rf"Examples?:\n  .*bayesift {verb}", text)
        assert all(option in text for option in ("--json", "--quiet", "--threads"))
        assert cli("help", verb).stdout == text


def test_the_docs_name_every_option(cli, root):
    docs = "".join(page.read_text() for page in root.glob("docs/*.md"))
    helps = "".join(cli(verb, "--help").stdout for verb in verbs(cli))
    assert {name for name in re.findall(r"--[a-z][a-z-]+", helps) if name not in docs} == set()


def test_version(cli):
    assert re.fullmatch(r"bayesift \d+\.\d+\.\d+\n", cli("--version").stdout)


def test_no_verb(cli):
    assert "Usage" in cli(status=2).stdout


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("trian", "Did you mean 'train'?"),
        ("train x.csv", "-o MODEL is missing"),
        ("train -o m", "DATA is missing"),
        ("train x.csv -o m --alhpa 2", "Did you mean '--alpha'?"),
        ("train x.csv -o m -z", "no option -z"),
        ("train x.csv -o m --kind best", "multinomial"),
        ("train x.csv -o m --presence=no", "takes no value"),
        ("train x.csv -o m -o n", "only once"),
        ("train x.csv -o -", "name of a file"),
        ("train x.csv -o m --threads many", "--threads takes a whole number"),
        ("predict -t hello", "-m MODEL is missing"),
        ("predict -m m --top 0", "--top"),
        ("predict -m m --min-confidence 80", "80%"),
        ("predict -m m x.csv -t hello", "not both"),
        ("predict -m m --json --format csv", "--format"),
        ("evaluate x.csv --folds 1", "--folds"),
        ("evaluate x.csv --test-size 1", "--test-size"),
        ("evaluate x.csv --folds 3 --test-size 0.5", "not both"),
        ("evaluate x.csv -m m --folds 3", "--folds"),
        ("inspect m", "Usage: bayesift inspect -m MODEL"),
        ("merge m -o n", "two models"),
        ("compact -m m -o n --size big", "1MB"),
    ],
)
def test_bad_usage(cli, line, told):
    assert told in cli.error(*line.split(), status=2)


def test_an_option_without_its_value(cli):
    assert cli("train", "x.csv", "-o", status=2).stderr == "bayesift: -o needs a value.\n"


@pytest.mark.parametrize(
    ("content", "options", "status", "told"),
    [
        (None, [], 1, "No such file"),
        (b"", [], 1, "x.csv"),
        (b"label,text\n", [], 1, "x.csv"),
        (b'label,text\na,"red"\nb,"blue\n', [], 1, "line 3"),
        (b"label,text\na,red\nb,bl\xe5\n", [], 1, "--encoding"),
        (b"label,text\na,red\n", ["--text-column", "body"], 2, "body"),
    ],
)
def test_a_failure_is_one_line_and_keeps_the_old_model(cli, content, options, status, told):
    Path("m").write_text("the old model")
    if content is not None:
        Path("x.csv").write_bytes(content)
    done = cli("train", "x.csv", "-o", "m", *options, status=status)
    assert told in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert Path("m").read_text() == "the old model"


def test_a_file_that_is_no_model(cli, reviews):
    assert "reviews.csv" in cli.error("predict", "-m", reviews, "-t", "hello")


def test_the_output_is_checked_before_the_input_is_read(cli):
    argv = cli.argv("train", "-", "-o", "nowhere/m")
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 1
        assert b"nowhere/m" in process.stderr.read()


@pytest.mark.parametrize(
    "line",
    [
        "train data -o data",
        "train data -o link",
        "train -o one.csv two.csv",
        "train data --stop-words words -o words",
        "train folder -o folder/a/one.txt",
        "predict -m model data -o ./data",
        "predict -m model data -o model",
        "predict -m model data --report data",
        "predict -m model data -o out --report out",
        "evaluate -m model data --report model",
        "update -m model data -o data",
        "merge model model --tune data -o data",
        "compact -m model -o model",
    ],
)
def test_an_output_never_replaces_an_input(cli, table, trained, line):
    for name in ("data", "one.csv", "two.csv"):
        table(ROWS).rename(name)
    trained(ROWS).rename("model")
    Path("link").symlink_to("data")
    Path("words").write_text("the\n")
    Path("folder/a").mkdir(parents=True)
    Path("folder/a/one.txt").write_text("red")

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = contents()
    cli.error(*line.split(), status=2)
    assert contents() == before


def test_nor_the_file_on_standard_input(cli, table):
    data = table(ROWS)
    with data.open() as file:
        done = subprocess.run(cli.argv("train", "-", "-o", data), stdin=file, check=False)
    assert done.returncode == 2
    assert data.read_text().startswith("label,text")


def test_the_manual_page_formats_cleanly(cli):
    page = cli("generate", "man").stdout
    done = subprocess.run(
        ["man", "--warnings", "-l", "-"], input=page, capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    assert "--min-confidence" in done.stdout
    assert "--stop-words" in done.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("bayesift ev", "evaluate"),
        ("bayesift predict --su", "--summary"),
        ("bayesift train --kind nb", "nbsvm"),
        ("bayesift train --kind = nb", "nbsvm"),  # How bash divides --kind=nb.
    ],
)
def test_bash_completion(cli, typed, offered):
    words = typed.split()
    script = cli("generate", "bash").stdout + (
        f"COMP_WORDS=({typed}); COMP_CWORD={len(words) - 1}\n"
        f"_bayesift bayesift {words[-1]} {words[-2]}; echo ${{COMPREPLY[*]}}"
    )
    assert subprocess.check_output(["bash", "-c", script], text=True) == offered + "\n"


@pytest.mark.parametrize("verb", ["predict", "explain", "tokenize"])
def test_a_text_without_its_option_gets_a_hint(cli, review_model, verb):
    assert "put -t before it" in cli.error(verb, "-m", review_model, "It broke")
