"""Exports of other tools give their true rows, or an error whose advice does."""

import gzip
import json
import shutil
import zipfile

import pandas as pd
import pytest

from input.tickets import NAMES, TICKETS, json_lines, table

FRAME = pd.DataFrame(TICKETS, columns=["text", "label"])
BY_LABEL = {name: [text for text, label in TICKETS if label == name] for name in NAMES}


@pytest.fixture
def clean(learnt, save):
    expected = learnt(save("clean.csv", table(("text", "label"), *TICKETS)))
    assert expected[0] == dict.fromkeys(NAMES, 8)
    return expected


ORIENTS = ["columns", "index", "split", "records", "values", "table"]
LAYOUTS = {
    **{orient: FRAME.to_json(orient=orient) for orient in ORIENTS},
    **{
        f"{orient}, unusual names": FRAME.set_axis(["said", "about"], axis=1).to_json(
            orient=orient, indent=1
        )
        for orient in ORIENTS
    },
    **{
        f"{orient}, named rows": FRAME.set_axis([f"r{n}" for n in FRAME.index]).to_json(
            orient=orient
        )
        for orient in ORIENTS[:2]
    },
    "lists": json.dumps(FRAME.to_dict("list")),
    "lists, unusual names": json.dumps(FRAME.set_axis(["said", "about"], axis=1).to_dict("list")),
    "lists beside a title": json.dumps({"name": "tickets", **FRAME.to_dict("list")}),
    "lists under a key": json.dumps({"version": 2, "set": FRAME.to_dict("list")}),
    "header and rows": json.dumps({"range": "A1:B25", "values": [["text", "label"], *TICKETS]}),
    "pairs under a key": json.dumps({"labels": NAMES, "train": TICKETS}),
    "texts by label": json.dumps(BY_LABEL),
    "intents": json.dumps(
        {"intents": [{"tag": x, "patterns": BY_LABEL[x], "responses": ["We will"]} for x in NAMES]}
    ),
    "words": json_lines({"tokens": text.split(), "label": label} for text, label in TICKETS),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_any_json_layout_gives_the_same_counts(cli, learnt, train, save, clean, name):
    path = save("a.json", LAYOUTS[name])
    assert learnt(path) == clean
    assert [row["prediction"] for row in cli.predict(train.model, path)].count("login") == 8


def test_a_long_table_by_columns(learnt, save):
    assert learnt(save("a.json", pd.concat([FRAME] * 500, ignore_index=True).to_json()))[
        0
    ] == dict.fromkeys(NAMES, 4000)


@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["red", "blue", "green"], "label": ["a", "b"]},
        {"text": {"0": "a", "1": "b", "2": "c"}, "label": {"0": "x", "1": "y", "3": "z"}},
    ],
)
def test_columns_that_do_not_fit_each_other_are_refused(refusal, save, columns):
    assert 'record 3: "text" and "label" do not have the same rows' in refusal(
        save("a.json", json.dumps(columns))
    )


@pytest.mark.parametrize(
    "write", [list, lambda rows: pd.DataFrame(rows, columns=FRAME.columns).to_dict("list")]
)
def test_one_of_several_splits_must_be_named(learnt, refusal, save, clean, write):
    path = save("a.json", json.dumps({"train": write(TICKETS), "test": write(TICKETS[:5])}))
    assert '"train", "test". Choose one key with --sheet' in refusal(path)
    assert learnt(path, "--sheet", "train") == clean


def tasks(rows):
    """As Label Studio exports them."""
    return [
        {
            "id": n,
            "annotations": [{"id": n, "result": [{"value": {"choices": [label]}}]}]
            if label
            else [],
            "file_upload": "tickets.csv",
            "updated_by": n % 2,
            "data": {"text": text, "shop": "ab"[n % 2]},
        }
        for n, (text, label) in enumerate(rows)
    ]


CHOICES = "annotations.0.result.0.value.choices"


def test_nested_values_are_named_and_found_again(cli, learnt, train, refusal, save, clean):
    path = save("a.json", json.dumps(tasks(TICKETS), indent=2))
    assert '"data.text"' in refusal(path)
    assert f'"{CHOICES}"' in refusal(path, "--text-column", "data.text")
    assert learnt(path, "--text-column", "data.text", "--label-column", CHOICES) == clean
    assert cli.json("evaluate", "-m", train.model, path)["accuracy"] == 1
    one = save("one.json", json.dumps(tasks(TICKETS)[1]))
    assert [row["prediction"] for row in cli.predict(train.model, one)] == ["login"]
    groups = cli.json("predict", "-m", train.model, path, "--summary", "--by", "data.shop")[
        "groups"
    ]
    assert [group["rows"] for group in groups] == [12, 12]


def test_tasks_without_an_annotation_are_left_out_by_where(learnt, refusal, save, clean):
    path = save("a.json", json.dumps(tasks([("not yet done", None), *TICKETS])))
    options = ["--text-column", "data.text", "--label-column", CHOICES]
    assert "no label" in refusal(path, *options)
    assert learnt(path, *options, "--where", "annotations!=") == clean


def test_a_star_gathers_the_items_of_an_array(learnt, refusal, save):
    rows = [[1], [1, 2], [2, 3], [1]]
    records = (
        {"text": "a b", "annotations": [{"label": x, "user": 7} for x in row]} for row in rows
    )
    path = save("a.jsonl", json_lines(records))
    assert '"annotations.*.label"' in refusal(path)
    assert "--label-column COLUMN.0.label" in refusal(path, "--label-column", "annotations")
    assert learnt(path, "--label-column", "annotations.*.label")[0] == {"1": 3, "2": 2, "3": 1}


def test_json_in_a_cell_has_nested_values_too(learnt, save, clean):
    rows = ((json.dumps({"a.b": {"said": text}}), label) for text, label in TICKETS)
    path = save("a.csv", table(("more", "label"), *rows))
    assert learnt(path, "--text-column", "more.a.b.said") == clean


def test_a_wrong_nested_name_is_refused(refusal, save):
    path = save("a.json", json.dumps(tasks(TICKETS)))
    assert 'no column "data.txt"' in refusal(path, "--text-column", "data.txt", status=2)


def test_what_python_writes_for_numbers_is_read_at_any_depth(learnt, records, save, clean):
    odd = {"nan": [float("nan")], "big": {"n": 10**24}, "far": [float("inf"), -float("inf")]}
    rows = (
        {"text": text, "label": label, "meta": odd, "x": float("inf")} for text, label in TICKETS
    )
    path = save("a.jsonl", json_lines(rows))
    assert learnt(path) == clean
    assert records(path)[0]["meta"] == odd | {"nan": [None], "far": ["Infinity", "-Infinity"]}


def test_where(learnt, refusal, records, save):
    rows = [(text, label, n % 3, ["True", ""][n % 2]) for n, (text, label) in enumerate(TICKETS)]
    path = save("a.csv", table(("text", "label", "part", "checked"), *rows))

    def kept(*conditions):
        options = [word for condition in conditions for word in ("--where", condition)]
        return [row["text"] for row in records(path, *options)]

    assert kept("part=1.0") == [row[0] for row in rows if row[2] == 1]
    assert kept("part=0", "PART=2") == kept("3!=1") == [row[0] for row in rows if row[2] != 1]
    assert kept("part!=0", "checked=true") == [row[0] for row in rows if row[2] and row[3]]
    assert kept("checked=") == [row[0] for row in rows if not row[3]]
    assert learnt(path, "--where", "label!=login")[0] == {"billing": 8, "delivery": 8}
    assert "none of the 24 rows meets --where" in refusal(path, "--where", "part=7")
    for wrong in ("part", "part>=1", "part==1", "parts=1"):
        assert "--where" in refusal(path, "--where", wrong, status=2)


def survey(*header):
    return table(*header, *((11_000 + n, label, text) for n, (text, label) in enumerate(TICKETS)))


def test_the_rows_that_qualtrics_adds_are_passed_over(learnt, train, records, save, clean):
    ids = [json.dumps({"ImportId": name}) for name in ("_recordId", "QID1", "QID2_TEXT")]
    path = save(
        "a.csv", survey(("ResponseId", "Q1", "Q2"), ("Response ID", "Topic", "Comment"), ids)
    )
    assert learnt(path) == learnt(path, "--skip-rows", 2) == clean
    assert "passed over 2 rows" in train(path).stderr
    assert len(records(path)) == 24
    assert learnt(save("b.csv", "A survey\n\n" + path.read_text("utf-8"))) == clean


@pytest.mark.parametrize(
    "header",
    [
        [
            ("Respondent ID", "What is it about?", "Tell us"),
            ("", "Response", "Open-Ended Response"),
        ],
        [("id", "label", "text"), ("number", "category", "string")],
        [("id", "label", "text"), ("Ticket", "Team", "Words"), ("int", "str", "str")],
    ],
)
def test_more_header_rows_stop_it(learnt, advice, save, clean, header):
    path = save("a.csv", survey(*header))
    assert learnt(path, *advice("--skip-rows", path)) == clean
    assert sum(learnt(path, "--skip-rows", 0)[0].values()) == 23 + len(header)


def test_skipped_rows_may_be_many_and_bad(learnt, refusal, save, clean):
    junk = "a row that has no label,\n" * 20_000
    path = save("a.csv", "text,label\n" + junk + table(*TICKETS))
    assert learnt(path, "--skip-rows", 20_000) == clean
    assert "line 20001: " in refusal(path, "--skip-rows", 19_999)


def test_a_column_that_is_mostly_empty_is_not_the_text(learnt, refusal, save, clean):
    note = "Reported by phone to the front desk, see the call notes for all the details of number "
    rows = ((*row, "" if n % 4 else f"{note}{n}") for n, row in enumerate(TICKETS))
    path = save("a.csv", table(("Summary", "Category", "Description"), *rows))
    assert 'any of "Summary", "Description"' in refusal(path)
    assert learnt(path, "--text-column", "Summary") == clean


def test_columns_of_one_name_are_all_the_text(learnt, save, clean):
    rows = ((*text.split(" ", 1), label) for text, label in TICKETS)
    assert learnt(save("a.csv", table(("Comment", "Comment", "label"), *rows))) == clean


def test_a_file_for_each_class(learnt, refusal, advice, save, clean, tmp_path):
    paths = [save(f"set/{name}.txt", "\n\n".join(texts)) for name, texts in BY_LABEL.items()]
    paths[1:] = [
        save("other/login.json.gz", gzip.compress(json.dumps(BY_LABEL["login"]).encode())),
        save("other/delivery.csv", table(("id", "text"), *enumerate(BY_LABEL["delivery"]))),
    ]
    assert learnt(*paths, *advice("--label-from-file-name", *paths)) == clean
    assert learnt(tmp_path / "set", "--label-from-file-name") == clean
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    assert "Unpack the archive" in refusal(archive, *advice("--label-from-file-name", archive))
    halves = [save(f"films.{name}", "so so\n") for name in ("pos", "neg")]
    assert learnt(*halves, "--label-from-file-name")[0] == {"films.pos": 1, "films.neg": 1}
    assert "standard input has no name" in refusal("-", "--label-from-file-name", status=2)


def test_parallel_files(learnt, converted, save, clean):
    paths = [save(name, "\n".join(FRAME[name]) + "\n") for name in FRAME]
    assert learnt(converted(*paths, placeholders=("TEXTS", "LABELS"))) == clean


@pytest.mark.parametrize("prefix", ["", "class__"])
def test_a_label_and_a_space(learnt, converted, save, clean, prefix):
    path = save("a.txt", "".join(f"{prefix}{label} {text}\n" for text, label in TICKETS))
    assert learnt(converted(path)) == clean


def test_a_colon_in_a_label_is_no_delimiter(learnt, converted, save):
    path = save("a.txt", "".join(f"HELP:{label} {text}\n" for text, label in TICKETS))
    assert learnt(converted(path))[0] == {f"HELP:{name}": 8 for name in NAMES}


def test_arff(learnt, advice, save, clean):
    head = (
        "% It's ours\n@RELATION tickets\n\n@attribute text string\n@attribute class {a,b}\n@data\n"
    )
    rows = "".join("'{}',{}\n".format(text.replace("'", "\\'"), label) for text, label in TICKETS)
    path = save("a.arff", head + rows)
    assert learnt(path, *advice("--delimiter", path)) == clean


def test_rasa(learnt, converted, save, clean):
    intents = "".join(
        f"- intent: {name}\n  examples: |\n" + "".join(f"    - {text}\n" for text in texts)
        for name, texts in BY_LABEL.items()
    )
    others = "- synonym: bill\n  examples: |\n    - invoice\n"
    assert learnt(converted(save("nlu.yml", f'version: "3.1"\nnlu:\n{intents}{others}'))) == clean


MESSAGE = "From: a@example.org\nSubject: Hello\nMIME-Version: 1.0\n\nsome words\n"
MAILBOX = f"From a@example.org Mon Mar  2 10:00:00 2026\n{MESSAGE}\n" * 3


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"a.mbox": MAILBOX}, "a.mbox"),
        ({"mail/x/a": MAILBOX, "mail/y/b": MAILBOX}, "mail"),
        ({"mail/x/cur/1": MESSAGE, "mail/y/new/2": MESSAGE}, "mail"),
        ({"mail/x/1.eml": MESSAGE, "mail/y/2.eml": MESSAGE}, "mail.zip"),
    ],
)
def test_mail_is_left_to_python(cli, model, refusal, save, tmp_path, files, path):
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        for name, content in files.items():
            archive.write(save(name, content), name)
    for error in refusal(tmp_path / path), cli.error("predict", "-m", model, tmp_path / path):
        assert "mail. The Python package reads it" in error


def test_posts_and_undecoded_mail_are_texts(learnt, save, tmp_path):
    for name in "xy":
        save(f"posts/{name}/1", "From: a@example.org\nSubject: Hello\nLines: 1\n\nsome words\n")
        save(f"mail/{name}/1", MESSAGE)
    assert learnt(tmp_path / "posts")[0] == {"x": 1, "y": 1}
    assert learnt(tmp_path / "mail", "--text-column", "text")[0] == {"x": 1, "y": 1}


@pytest.mark.parametrize(
    "names", [["kettle", "toaster"], ["Big red steel kettle", "Blue tin toaster XL"]]
)
def test_products_are_not_labelled_for_a_missing_text(cli, model, save, names):
    rows = table(("id", "product"), *enumerate(names))
    assert "--text-column" in cli.error("predict", "-m", model, save("a.csv", rows))
    assert "--text-column" in cli.error("predict", "-m", model, stdin=rows)
    assert len(cli.predict(model, "--text-column", "product", stdin=rows)) == 2


def test_too_many_columns_are_not_taken_for_lines(cli, model, records, save):
    wide = table(*[[f"c{n}" for n in range(16_385)]] * 3)
    for name in ("a.csv", "a.txt"):
        assert "the limit of 16384" in cli.error("predict", "-m", model, save(name, wide))
    assert len(records(save("b.txt", "red, " * 20_000))) == 1


def test_one_column_with_commas_in_its_texts(learnt, advice, records, save):
    lines = ["Awful, I think", "Lovely, I think", "Far too long, on balance", "Fine, on balance"]
    path = save("a.csv", "\n".join(lines))
    assert [list(row.values()) for row in records(path)] == [[line] for line in lines]
    assert sum(learnt(path, *advice("--delimiter", path), "--label-column", 2)[0].values()) == 4
    assert len(records(save("b.csv", "1, so red\n2, too blue\n"))[0]) == 2


@pytest.mark.parametrize(
    "header", [("id", "text"), ("nr", "Comment"), ("Timestamp", "How was it?")]
)
def test_a_piped_table_is_read_as_its_file_is(records, save, header):
    rows = table(header, *((n, f"line one,\nline {'two ' * n}") for n in range(9)))
    assert records(stdin=rows) == records(save("a.csv", rows))
    assert len(records(stdin=rows)) == 9


def test_a_first_row_with_a_rare_label_is_not_lost(learnt, advice, save):
    rest = [(text, "positive") for text, _ in TICKETS]
    assert learnt(save("a.csv", table(("Too long", "negative"), *rest)))[0]["negative"] == 1
    assert learnt(save("b.csv", table(("Too long", "Positive"), *rest)))[0] == {"positive": 25}
    path = save("c.csv", table(("Too slow", "speed"), *TICKETS))
    assert learnt(path, *advice("--no-header", path))[0]["speed"] == 1
    assert "speed" not in learnt(path, *advice("--header", path))[0]


@pytest.mark.parametrize("first", ["Timestamp", "Zeitstempel"])
def test_a_question_over_the_answers_is_a_heading(records, save, first):
    rows = [(f"3/{n + 1}/2026 10:0{n % 9}:00", text) for n, (text, _) in enumerate(TICKETS)]
    found = records(save("a.csv", table((first, "How was your order?"), *rows)))
    assert [row["How was your order?"] for row in found] == list(FRAME.text)


def test_a_row_of_empty_cells_gets_its_answer(records, save):
    assert [row["id"] for row in records(save("a.csv", "id,review\n1,red\n,\n3,blue\n\n"))] == [
        "1",
        "",
        "3",
    ]


def test_only_the_last_row_can_be_a_total(learnt, save):
    assert learnt(save("a.csv", "text,stars\n" + "total,10\n" * 50_000))[0] == {"10": 50_000}
    rows = "".join(f"total,{n + 10}\n" for n in range(40)) * 1000
    assert len(learnt(save("b.csv", f"text,stars\n{rows}fine,5\n"))[0]) == 41


def test_pandas_row_numbers_are_not_learned_from(train, save):
    path = save("a.csv", pd.DataFrame({"size": [1, 2, 8, 9], "label": list("aabb")}).to_csv())
    assert 'numbers from "size", labels' in train(path, "--kind", "gaussian").stderr
