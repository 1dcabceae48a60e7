"""A file is what its name says, and writing it harms neither what was there nor privacy."""

import bz2
import csv
import gzip
import lzma
import os
import shutil
import stat
import struct
import subprocess
from pathlib import Path

import openpyxl
import pytest

from bayesift import TextClassifier, UsageError

ROWS = [("a", "red red blue"), ("b", "blue blue red")]
NOBODY = 65534
ACCESS_LIST = "system.posix_acl_access"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def run(cli, *arguments, **options):
    return subprocess.run(cli.argv(*arguments), stderr=subprocess.PIPE, check=False, **options)


def readable_by(user):
    """The access list of a file that only its owner and `user` may read, as Linux stores it."""
    entries = [(0x01, 6, -1), (0x02, 4, user), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip(f"the file system has no {name}")


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
@pytest.mark.parametrize("opening", ["ab", "wb"])
@pytest.mark.posix
def test_a_descriptor_is_written_where_it_has_got_to(cli, trained, name, opening):
    arguments = ["predict", "-m", trained(ROWS), "-t", "red"]
    Path("link").symlink_to("/dev/stdout")
    with open("log", opening, buffering=0) as log:
        log.write(b"before\n")
        assert run(cli, *arguments, "-o", name, stdout=log).returncode == 0
        log.write(b"after\n")
    assert Path("log").read_text() == f"before\n{cli(*arguments).stdout}after\n"


@pytest.mark.posix
def test_a_model_on_standard_output_has_nothing_after_it(cli, table):
    data = table(ROWS)
    cli("train", data, "-o", "model.bsm")
    with open("copy", "wb") as copy:
        assert b"Trained on" in run(cli, "train", data, "-o", "/dev/stdout", stdout=copy).stderr
    assert Path("copy").read_bytes() == Path("model.bsm").read_bytes()


def unzstd(content):
    return subprocess.run(["zstd", "-d"], input=content, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("name", "unpack"),
    [
        ("x.csv.gz", gzip.decompress),
        ("x.TSV.GZ", gzip.decompress),
        ("x.jsonl.bz2", bz2.decompress),
        ("x.csv.xz", lzma.decompress),
        ("x.csv.zst", unzstd),
        ("x.xlsx.gz", gzip.decompress),
    ],
)
@pytest.mark.parametrize("rows", [0, 20_000])
def test_a_name_that_says_compressed(cli, trained, table, name, unpack, rows):
    arguments = ["predict", "-m", trained(ROWS), table(zip(map(str, range(rows))), ["text"])]
    cli(*arguments, "-o", name)
    cli(*arguments, "-o", Path(name).stem)
    assert unpack(Path(name).read_bytes()) == Path(Path(name).stem).read_bytes()


@pytest.mark.posix
def test_compressed_output_that_fails_is_not_whole(cli, trained):
    Path("x.gz").symlink_to("/dev/stdout")
    lines = b"".join(b"%d\n" % number for number in range(200_000)) + b"\xff\n"
    arguments = ["predict", "-m", trained(ROWS), "-o", "x.gz"]
    done = run(cli, *arguments, input=lines, stdout=subprocess.PIPE)
    assert done.returncode == 1
    with pytest.raises(EOFError):
        gzip.decompress(done.stdout)


@pytest.mark.parametrize(
    ("command", "wrong", "right"),
    [
        ("predict -m {model} {data} -o", "x.parquet", "x.csv"),
        ("predict -m {model} {data} -o", "x.xls", "x.xlsx"),
        ("predict -m {model} {data} -o", "x.csv.zip", "x.csv.gz"),
        ("predict -m {model} {data} --summary --report", "x.pdf", "x.html"),
        ("evaluate -m {model} {data} --report", "x.html.gz", "x.html"),
        ("audit {data} -o", "x.ods", "x.xlsx"),
        ("train {data} -o", "x.bsm.gz", "x.bsm"),
        ("compact -m {model} -o", "x.onnx", "x.bsm"),
    ],
)
def test_a_name_that_would_lie_is_refused(cli, review_model, reviews, command, wrong, right):
    arguments = [word.format(model=review_model, data=reviews) for word in command.split()]
    assert Path(right).suffix in cli.error(*arguments, wrong, status=2)
    assert not list(Path().iterdir())
    cli(*arguments, right)
    assert Path(right).stat().st_size > 0


def test_a_format_that_contradicts_the_name_is_refused(cli, trained):
    arguments = ["predict", "-m", trained(ROWS), "-t", "red"]
    assert "--format" in cli.error(*arguments, "-o", "x.xlsx", "--format", "csv", status=2)
    assert "--format" in cli.error(*arguments, "-o", "x.csv", "--format", "xlsx", status=2)
    with open("x.xlsx", "wb") as file:
        run(cli, *arguments, "--format", "xlsx", stdout=file)
    assert openpyxl.load_workbook("x.xlsx").active["A2"].value == "red"


def test_an_added_apostrophe_is_announced(cli, trained, table):
    rows = [*ROWS, ("a", "@shop red")]
    arguments = ["predict", "-m", trained(rows), table(rows)]
    assert "1 cell" in (note := cli(*arguments, "-o", "x.csv").stderr) and "--raw-cells" in note
    assert "--raw-cells" in cli(*arguments).stderr
    done = cli(*arguments, "--raw-cells")
    assert "--raw-cells" not in done.stderr and "\na,@shop red," in done.stdout


@as_root
@pytest.mark.posix
def test_a_replaced_file_keeps_its_owner_and_access_list(cli, trained, table):
    model = trained(ROWS)
    os.chown(model, NOBODY, NOBODY)
    set_attribute(model, ACCESS_LIST, readable_by(1234))
    set_attribute(model, "user.origin", b"north")
    cli("update", "-m", model, table([("a", "green")]))
    assert (model.stat().st_uid, model.stat().st_gid, mode(model)) == (NOBODY, NOBODY, 0o640)
    assert os.getxattr(model, ACCESS_LIST) == readable_by(1234)
    assert os.getxattr(model, "user.origin") == b"north"


@pytest.mark.posix
def test_a_replaced_file_gains_no_access_list_from_its_folder(cli, trained, table):
    model = trained(ROWS)
    model.chmod(0o640)
    set_attribute(".", "system.posix_acl_default", readable_by(1234))
    cli("update", "-m", model, Path(model).with_suffix(".csv"))
    assert ACCESS_LIST not in os.listxattr(model) and mode(model) == 0o640


@as_root
@pytest.mark.posix
def test_a_user_who_may_only_write_to_a_file_leaves_it_to_its_owner(cli, trained, table):
    model, more = trained(ROWS), table([("a", "green")])
    os.chown(model, NOBODY, NOBODY)
    model.chmod(0o666)
    unprivileged = ["setpriv", "--bounding-set=-chown,-fowner"]
    subprocess.run([*unprivileged, *cli.argv("update", "-m", model, more)], check=True)
    assert (model.stat().st_uid, mode(model)) == (NOBODY, 0o666)
    assert cli.json("inspect", "-m", model)["rows"] == 3


@pytest.mark.parametrize("private", [0o600, 0o640])
@pytest.mark.parametrize(
    "command",
    [
        "train open.csv private.csv -o",
        "update -m private.bsm open.csv -o",
        "update -m open.bsm private.csv -o",
        "merge open.bsm private.bsm -o",
        "audit private.csv -o",
        "predict -m open.bsm open.csv private.csv -o",
        "predict -m open.bsm private.csv --report",
        "evaluate private.csv --report",
    ],
)
@pytest.mark.posix
def test_what_reveals_a_file_is_no_more_readable(cli, reviews, review_model, command, private):
    for name in ("open", "private"):
        shutil.copyfile(reviews, f"{name}.csv")
        shutil.copyfile(review_model, f"{name}.bsm")
    cli(*command.split(), "shared")
    for path in Path().glob("private.*"):
        path.chmod(private)
    cli(*command.split(), "new")
    assert (mode("shared"), mode("new")) == (0o644, private)
    assert "chmod" in cli(*command.split(), "shared").stderr
    assert mode("shared") == private


@pytest.mark.posix
def test_other_private_sources(cli, table):
    data = table(ROWS)
    cli("train", data, "-o", "model")
    data.chmod(0o600)
    with data.open() as file:
        assert b"chmod" in run(cli, "train", "-", "-o", "model", stdin=file).stderr
    for label, text in ROWS:
        Path(f"set/{label}").mkdir(parents=True)
        Path(f"set/{label}/1.txt").write_text(text)
    Path("set/b/1.txt").chmod(0o600)
    cli("train", "set", "-o", "of-folder")
    cli("train", "-", "-o", "of-pipe", stdin=data.read_text())
    assert (mode("model"), mode("of-folder"), mode("of-pipe")) == (0o600, 0o600, 0o644)


@as_root
@pytest.mark.posix
def test_another_group_is_not_let_in(cli, table):
    data = table(ROWS)
    os.chown(data, 0, NOBODY)
    data.chmod(0o640)
    cli("train", data, "-o", "model")
    assert mode("model") == 0o600


def test_a_compact_model_is_for_sharing(cli, review_model):
    shutil.copyfile(review_model, "full")
    Path("full").chmod(0o600)
    cli("compact", "-m", "full", "-o", "small")
    assert mode("small") == 0o644


@pytest.mark.parametrize("verb", ["predict", "explain"])
@pytest.mark.parametrize("replace", [shutil.copyfile, os.replace])
def test_a_model_that_is_replaced_while_in_use(cli, trained, verb, replace):
    model, other = trained(ROWS), trained([("b", ROWS[0][1]), ("a", ROWS[1][1])])
    os.utime(model, (0, 0))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(cli.argv(verb, "-m", model, "--json"), text=True, **pipes) as process:
        print("red", file=process.stdin, flush=True)
        first = process.stdout.readline()
        replace(other, model)
        second, error = process.communicate("red\n", timeout=60)
    if replace is os.replace:
        assert (process.returncode, second) == (0, first)
    else:
        assert (process.returncode, second) == (1, "")
        assert "overwritten while it was in use" in error and "mv" in error


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.posix
def test_the_status_tells_whether_the_model_changed(cli, trained, table, options):
    model = trained(ROWS)
    with open("/dev/full", "wb") as full:
        done = run(cli, "update", "-m", model, table([("a", "green")]), *options, stdout=full)
    assert done.returncode == 0 and b"the model is saved" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    done = run(cli, "update", "-m", model, table([("b", "grey")]), *options, stdout=writer)
    os.close(writer)
    assert done.returncode == 0
    assert cli.json("inspect", "-m", model)["rows"] == 4


AWKWARD = ["@shop {}", "={}", "- {}", "'={}", "'{}", ' +{}, "so"\n\t;', "{}"]


@pytest.fixture
def mislabelled(table, review_rows):
    """A file whose first rows have awkward texts and wrong labels, and those texts."""
    praise = [text for label, text in review_rows if label == "positive"]
    texts = [form.format(" ".join(praise[3 * n : 3 * n + 3])) for n, form in enumerate(AWKWARD)]
    rows = [("negative", text) for text in texts] + review_rows
    return table([(f"{n:03}", *row) for n, row in enumerate(rows)], ("id", "label", "text")), texts


@pytest.mark.parametrize("name", ["x.csv", "x.tsv", "x.xlsx", "x.jsonl.gz"])
def test_the_suspects_of_an_audit_come_back_as_they_were(cli, review_model, mislabelled, name):
    data, texts = mislabelled
    suspects = cli.json("audit", data, "-o", name)["suspects"]
    rows = cli.predict(review_model, name, "--text-column", "text")
    assert list(rows[0])[:5] == ["bayesift_row", "id", "label", "text", "suggested"]
    assert [(int(r["bayesift_row"]), r["label"], r["text"], r["suggested"]) for r in rows] == [
        (each["row"], each["label"], each["text"], each["suggested"]) for each in suspects
    ]
    assert {(f"{n:03}", text) for n, text in enumerate(texts)} <= {
        (row["id"], row["text"]) for row in rows
    }


def test_the_suspects_are_safe_to_open_and_can_be_forgotten(cli, mislabelled):
    data, _ = mislabelled
    cli("audit", data, "-o", "x.csv")
    with open("x.csv", newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert not [row for row in rows if row["text"].lstrip()[0] in "=@+-"]
    before = cli.json("train", data, "-o", "model")["rows"]
    assert cli.json("forget", "-m", "model", "x.csv")["rows"] == before - len(rows)
    assert "Wrote 2 rows" in cli("audit", data, "-o", "x.csv", "--top", 2).stderr


def test_an_edited_audit_corrects_the_very_rows(cli, mislabelled):
    data, texts = mislabelled
    rows = cli.json("train", data, "-o", "model")["rows"]
    cli("audit", data, "-o", "x.xlsx")
    book = openpyxl.load_workbook("x.xlsx")
    for _, _, label, text, *_ in book.active.rows:
        if text.value in texts:
            label.value = "positive"
    book.save("x.xlsx")
    assert cli.json("correct", "-m", "model", "x.xlsx")["rows"] == rows
    answers = cli.predict("model", *(f"--text={text}" for text in texts))
    assert [answer["prediction"] for answer in answers] == ["positive"] * len(texts)


@pytest.mark.posix
def test_python_writes_files_by_the_same_rules(table, review_rows):
    data = table(review_rows)
    data.chmod(0o600)
    private = TextClassifier().fit(data)
    shared = TextClassifier().fit(["red", "blue"], ["a", "b"])
    private.save("fitted")
    TextClassifier.load("fitted").save("loaded")
    private.compact().save("small")
    shared.save("shared")
    shared.partial_fit(data).save("updated")
    TextClassifier().fit(table(ROWS)).merge(private).save("merged")
    private.report(data).save("report")
    private.evaluate(data).save("scores")
    names = ("fitted", "loaded", "updated", "merged", "report", "scores")
    assert set(map(mode, names)) == {0o600}
    assert (mode("small"), mode("shared")) == (0o644, 0o644)
    with pytest.raises(UsageError, match="bsm"):
        private.save("x.gz")
    with pytest.raises(UsageError, match="html"):
        private.report(["red"]).save("x.pdf")
