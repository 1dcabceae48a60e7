"""What `predict` writes."""

import csv
import io
import json
import os
import pty
import subprocess

import pytest


def parsed(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_every_row_and_cell_comes_back_in_order(cli, model, save, tmp_path, name, delimiter):
    texts = ['say "red"', "blue,\nblue\r\n", "", "a\tb; c", " é "]
    rows = [[str(n), texts[n % 5]] for n in range(40_000)]
    out = io.StringIO()
    csv.writer(out).writerows([["id", "review"], *rows])
    cli(
        "predict",
        "-m",
        model,
        save("in.csv", out.getvalue()),
        "-o",
        tmp_path / name,
        "--threads",
        3,
    )
    header, *written = parsed((tmp_path / name).read_bytes().decode(), delimiter=delimiter)
    assert header == ["id", "review", "prediction", "confidence"]
    assert [row[:2] for row in written] == rows
    assert [row[2:] for row in written[:3]] == [["a", "0.6"], ["b", "0.692308"], ["", "0.5"]]


def test_formulas_stay_text(cli, model):
    formulas = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =A1", "\t=A1"]
    harmless = ["-1", "+2.5", "-1e3", "-", "a=b"]
    options = ["predict", "-m", model, *(f"--text={text}" for text in formulas + harmless)]
    texts = [row[0] for row in parsed(cli(*options).stdout)[1:]]
    assert texts == [f"'{text}" for text in formulas] + harmless
    assert [
        row[0] for row in parsed(cli(*options, "--raw-cells").stdout)[1:]
    ] == formulas + harmless
    assert [row["text"] for row in cli.predict(model, *options[3:])] == formulas + harmless


def test_formulas_in_names_and_labels_stay_text(cli, train, save):
    path = save("a.csv", "=name,text,label\n1,red,=evil\n")
    train(path)
    header, row = parsed(cli("predict", "-m", train.model, path).stdout)
    assert (header[0], row[3]) == ("'=name", "'=evil")


@pytest.mark.parametrize("format_name", ["csv", "jsonl"])
@pytest.mark.posix
def test_control_characters_never_reach_a_terminal(cli, model, save, format_name):
    record = {"review": "red\x1b[2J\x9b\x7f", "\x1b]0;x\x07": ["\x9b\x7f"]}
    path = save("a.jsonl", json.dumps(record, ensure_ascii=False))
    reader, terminal = pty.openpty()
    command = cli.argv("predict", "-m", model, path, "--format", format_name)
    subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    shown = os.read(reader, 65536).decode()
    os.close(reader)
    os.close(terminal)
    assert "[2J" in shown and not set(shown) & set("\x1b\x9b\x7f\x07")
    if format_name == "jsonl":
        assert json.loads(shown).items() >= record.items()


def test_json_keeps_its_values(cli, model, save):
    first = {"review": "red", "n": 1.50, "big": 10**30, "no": None, "deep": {"a": [True, "x"]}}
    lines = [first] * 5000 + [{"review": "blue", "late": [1]}]
    path = save("a.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    rows = cli.predict(model, path)
    assert rows[0] == first | {"prediction": "a", "confidence": 0.6, "known": 1}
    assert rows[-1] == lines[-1] | {"prediction": "b", "confidence": 0.6, "known": 1}
    assert "line 5001: a key" in cli("predict", "-m", model, path).stderr


def test_keep_top_and_unsure_rows(cli, model, save):
    path = save("a.csv", "id,review,shop\n1,red,x\n2,blue blue,y\n")
    options = ("--keep", "shop,1", "--top", 2, "--min-confidence", 0.65)
    assert parsed(cli("predict", "-m", model, path, *options).stdout) == [
        [
            "shop",
            "id",
            "prediction",
            "confidence",
            "label_1",
            "probability_1",
            "label_2",
            "probability_2",
        ],
        ["x", "1", "", "0.6", "a", "0.6", "b", "0.4"],
        ["y", "2", "b", "0.692308", "b", "0.692308", "a", "0.307692"],
    ]
    unsure = cli.predict(model, path, *options)[0]
    assert unsure["prediction"] is None
    assert unsure["top"] == [{"label": "a", "probability": 0.6}, {"label": "b", "probability": 0.4}]
    alone = cli("predict", "-m", model, path, "--keep", "none", "--bom").stdout
    assert alone == "\ufeffprediction,confidence\na,0.6\nb,0.692308\n"


def test_reasons(cli, model):
    assert cli.predict(model, "-t", "red zzqx red blue", "--reasons", 3)[0]["reasons"] == ["red"]
    assert parsed(cli("predict", "-m", model, "-t", "blue", "--reasons", 1).stdout)[1][-1] == "blue"


def test_several_labels(cli, train, save):
    train(
        save("a.csv", "text,tags\n" + "red,a\nblue,b\nred blue,a|b\ngreen,\n" * 9), "--multi-label"
    )
    options = ("-t", "red blue red blue", "--min-confidence", 0.5)
    assert sorted(cli.predict(train.model, *options)[0]["prediction"]) == ["a", "b"]
    header, row = parsed(cli("predict", "-m", train.model, *options).stdout)
    assert header == ["text", "prediction", "confidence", "probabilities"]
    assert sorted(row[1].split("|")) == ["a", "b"] and row[3].split("|")[0] == row[2]


def test_a_label_that_holds_the_separator_stays_one(cli, train, save):
    rows = [{"text": "red", "tags": ["News|Sport", "c"]}, {"text": "blue", "tags": ["d"]}] * 9
    train(save("a.json", json.dumps(rows)))
    (_, row) = parsed(cli("predict", "-m", train.model, "-t", "red").stdout)
    assert sorted(json.loads(row[1])) == ["News|Sport", "c"]


def test_the_input_may_be_the_output_and_keeps_its_columns(cli, model, save):
    path = save("a.csv", "review,prediction\nblue,mine\n")
    cli("predict", "-m", model, path, "-o", tmp := path.with_name("b.csv"))
    expected = "review,input_prediction,prediction,confidence\nblue,mine,b,0.6\n"
    assert tmp.read_text() == expected
    cli("predict", "-m", model, path, "-o", path, status=None)
    assert path.read_text() in (expected, "review,prediction\nblue,mine\n")


def test_files_with_different_columns_lose_none(cli, model, save):
    files = save("a.csv", "id,review\n1,red\n"), save("b.csv", "review,shop\nblue,x\n")
    rows = parsed(cli("predict", "-m", model, *files).stdout)
    assert [row[:4] for row in rows] == [
        ["id", "review", "shop", "prediction"],
        ["1", "red", "", "a"],
        ["", "blue", "x", "b"],
    ]
