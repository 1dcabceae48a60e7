"""Labels in any usual form give the counts that the plainest form gives."""

import json

import pytest

from input.tickets import NAMES, TAGGED, TICKETS, bits, json_lines, table


@pytest.fixture
def single(learnt, save):
    expected = learnt(save("single.csv", table(("text", "label"), *TICKETS)))
    assert expected[0] == dict.fromkeys(NAMES, 8)
    return expected


@pytest.fixture
def several(learnt, save):
    expected = learnt(save("several.csv", in_cells("|".join)), "--multi-label")
    assert expected[0] == dict.fromkeys(NAMES, 12)
    return expected


def in_cells(write, rows=TAGGED):
    return table(("text", "labels"), *((text, write(labels)) for text, labels in rows))


def in_json(write, rows=TAGGED, key="label"):
    return json_lines({"id": n, "text": row[0], key: write(row[1])} for n, row in enumerate(rows))


def as_dictionary(labels, kind=float):
    return {name: kind(name in labels) for name in NAMES}


def in_columns(yes="1", no="0", rows=TAGGED):
    body = (
        (n, text, *(yes if bit else no for bit in bits(labels)))
        for n, (text, labels) in enumerate(rows)
    )
    return table(("id", "comment_text", *NAMES), *body)


def repeated(*names):
    return table(("Summary", *names), *((text, *labels, "")[:3] for text, labels in TAGGED))


def as_fasttext(between):
    return "".join(
        between.join(f"__label__{label}" for label in labels) + f" {text}\n"
        for text, labels in TAGGED
    )


FORMS = {
    "list.jsonl": in_json(list),
    "spacy.jsonl": in_json(as_dictionary, key="cats"),
    "truths.jsonl": in_json(lambda labels: as_dictionary(labels, bool)),
    "list-in-a-string.jsonl": in_json(repr),
    "json.csv": in_cells(json.dumps),
    "python.csv": in_cells(repr),
    "tuple.csv": in_cells(lambda labels: repr(tuple(labels))),
    "set.csv": in_cells(lambda labels: repr(set(labels))),
    "numpy.csv": in_cells(lambda labels: repr(labels).replace(",", "")),
    "numpy-items.csv": in_cells(lambda labels: f"[{', '.join(f'np.str_({x!r})' for x in labels)}]"),
    "bare.csv": in_cells(lambda labels: f"[{', '.join(labels)}]"),
    "postgres.csv": in_cells(lambda labels: f"{{{','.join(labels)}}}"),
    "dictionary.csv": in_cells(lambda labels: repr(as_dictionary(labels, bool))),
    "choices.csv": in_cells(lambda x: json.dumps({"choices": x}) if len(x) > 1 else x[0]),
    "repeated.csv": repeated("Labels", "Labels"),
    "repeated-by-pandas.csv": repeated("Labels", "Labels.1"),
    "repeated-by-polars.csv": repeated("Labels", "Labels_duplicated_0"),
    "fasttext.txt": as_fasttext(" "),
    "glued.txt": as_fasttext(""),
    "commas.txt": as_fasttext(","),
}


@pytest.mark.parametrize("name", FORMS)
def test_several_labels_a_row_need_no_option(cli, learnt, train, save, several, name):
    path = save(name, FORMS[name])
    assert learnt(path) == several
    cli("update", "-m", train.model, path)
    classes = cli.json("inspect", "-m", train.model)["classes"]
    assert {each["label"]: each["rows"] for each in classes} == dict.fromkeys(NAMES, 24)


@pytest.mark.parametrize(
    "content",
    [
        in_json(bits),
        in_json(lambda labels: [float(bit) for bit in bits(labels)]),
        in_json(lambda labels: [bool(bit) for bit in bits(labels)]),
        in_json(lambda labels: list(map(str, bits(labels)))),
        in_cells(bits),
        in_cells(lambda labels: ",".join(map(str, bits(labels)))),
        in_cells(lambda labels: " ".join(map(str, bits(labels)))),
        in_cells(lambda labels: f"[{' '.join(f'{bit}.' for bit in bits(labels))}]"),
    ],
    ids=range(8),
)
def test_a_vector_has_a_label_for_each_position(learnt, save, content):
    numbers = in_json(lambda labels: [NAMES.index(label) for label in labels])
    expected = learnt(save("numbers.jsonl", numbers))
    assert expected[0] == {"0": 12, "1": 12, "2": 12}
    assert learnt(save("vectors", content)) == expected


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ([1, 0], "has 2 values, where those before it have 3"),
        ([2, 0, 1], "neither 0 nor 1"),
        ({"billing": 0.7}, "neither 0 nor 1"),
    ],
)
def test_a_vector_or_dictionary_that_does_not_fit_is_a_bad_row(refusal, save, label, cause):
    error = refusal(save("a.jsonl", in_json(bits) + json_lines([{"text": "a", "label": label}])))
    assert "line 25" in error and cause in error


def test_a_list_of_scores_is_refused(refusal, save):
    assert "looks like scores" in refusal(save("a.jsonl", in_json(lambda labels: [0.25, 0.75])))


def test_one_of_many_marks_a_row_is_an_ordinary_label(cli, learnt, train, save, single):
    rows = [(text, [label]) for text, label in TICKETS]
    assert learnt(save("a.jsonl", in_json(as_dictionary, rows, "cats"))) == single
    assert cli.predict(train.model, "-t", "the parcel")[0]["prediction"] == "delivery"
    assert learnt(save("a.csv", in_columns(rows=rows)), "--label-columns", "3,4,5") == single
    assert learnt(save("b.csv", in_cells(repr, rows))) == single


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("1.0", "0.0"), ("TRUE", "FALSE"), ("x", "")])
def test_a_column_for_each_label(cli, learnt, train, refusal, save, several, yes, no):
    path = save("a.csv", in_columns(yes, no))
    assert "--label-columns" in refusal(path)
    assert learnt(path, "--label-columns", ",".join(NAMES)) == several


def test_rows_without_a_mark_have_no_label(cli, train, save):
    path = save("a.csv", "text,toxic\nyou fool,1\ngood day,0\nnice one,0\n")
    train(path, "--label-columns", "toxic")
    answers = cli.predict(train.model, "-t", "you fool", "good day nice one")
    assert [answer["prediction"] for answer in answers] == [["toxic"], []]


def test_columns_may_hold_the_labels_themselves(learnt, save, several):
    path = save("a.csv", repeated("first", "second"))
    assert learnt(path, "--label-columns", "first,second") == several


@pytest.mark.parametrize(
    "options",
    [
        ("--label-column", "billing", "--label-column", "login"),
        ("--label-column", "billing,login"),
        ("--label-column", "billing", "--label-columns", "login"),
    ],
)
def test_no_label_column_is_dropped(refusal, save, options):
    assert "--label-columns" in refusal(save("a.csv", in_columns()), *options, status=2)


@pytest.mark.parametrize("sign", ["|", ", ", ",", ";", "#", " ", "/", " + "])
def test_joined_labels_stop_it(learnt, advice, save, several, sign):
    path = save("a.csv", in_cells(sign.join))
    assert learnt(path, *advice("--multi-label", path)) == several
    assert len(learnt(path, *advice("--whole-labels", path))[0]) == 6


def test_joined_labels_are_found_at_any_depth(refusal, save):
    rows = [row for row in TAGGED if len(row[1]) == 1] * 2000 + TAGGED
    assert "--label-separator '|'" in refusal(save("a.csv", in_cells("|".join, rows)))


def test_real_joined_labels(learnt, advice, data_set):
    path = data_set("multilabel_goemotions", "test")
    assert len(learnt(path, *advice("--multi-label", path))[0]) == 28


@pytest.mark.parametrize(
    "labels",
    [
        ["C#", "F#", "C++", "C", "F"],
        ["very positive", "positive", "negative", "very negative", "not spam", "spam"],
        ["Sport|Golf", "Sport|Other", "News|Other", "News|War", "Sport", "News", "Other"],
        ["Food, Drink", "Home, Garden", "Toys"],
        ["Sci/Tech", "bug", "feature", "bug/feature"],
        ["[deleted]", "[Bug]", "(none)", "{name}", "kept"],
        ["[0, 5]", "(5, 10]", "(10, 20]"],
        ["007", "7", "1.10", "1.1", "1E5"],
    ],
    ids=lambda labels: labels[0],
)
def test_labels_that_only_look_like_something_else(learnt, save, labels):
    path = save("a.csv", table(("text", "label"), *(("some words", label) for label in labels * 2)))
    assert learnt(path)[0] == dict.fromkeys(labels, 2)


def test_a_label_may_hold_the_separator(cli, learnt, train, save):
    rows = [("goal scored", ["News|Sport", "c"]), ("rain due", ["Weather"])] * 9
    path = save("a.jsonl", in_json(list, rows))
    assert learnt(path)[0] == {"News|Sport": 9, "c": 9, "Weather": 9}
    assert cli.json("evaluate", "-m", train.model, path)["micro_f1"] == 1


def test_a_value_has_one_spelling(learnt, save):
    labels = ["1", "1.0", "1.00", "-0.0", "0", "True", "TRUE", "true", "1e-05", "0.00001"]
    path = save("a.csv", table(("text", "label"), *(("words", label) for label in labels)))
    assert learnt(path)[0] == {"1": 3, "0": 2, "true": 3, "0.00001": 2}


def prodigy(**fields):
    wrong = [(text, NAMES[NAMES.index(label) - 1]) for text, label in TICKETS[:6]]
    rows = [(*row, "accept") for row in TICKETS] + [(*row, "reject") for row in wrong]
    rows.append((*wrong[0], "ignore"))
    return [
        {"text": text, **{key: make(label) for key, make in fields.items()}, "answer": answer}
        for text, label, answer in rows
    ]


@pytest.mark.parametrize(
    "records",
    [
        prodigy(label=str),
        prodigy(options=lambda _: [{"id": x} for x in NAMES], accept=lambda x: [x]),
    ],
    ids=["binary", "choice"],
)
def test_rejected_rows_stop_it(learnt, train, advice, save, single, records):
    path = save("a.jsonl", json_lines(records))
    options = advice("--where", path)
    assert learnt(path, *options) == single
    assert "left out 7 rows and kept 24" in train(path, *options).stderr
    assert sum(learnt(path, "--where", "answer!=")[0].values()) == 31


def test_a_rejected_row_is_found_at_any_depth(refusal, save):
    records = prodigy(label=str)
    error = refusal(save("a.jsonl", json_lines(records[:24] * 200 + records[24:])))
    assert "line 4801" in error and "--where answer=accept" in error


def test_verdicts_may_be_the_labels(learnt, save):
    assert learnt(save("a.jsonl", json_lines(prodigy())))[0] == {
        "accept": 24,
        "reject": 6,
        "ignore": 1,
    }


@pytest.mark.parametrize("place", [0, 24])
def test_a_fasttext_line_without_a_label(learnt, train, refusal, save, single, several, place):
    def with_bare_line(name, content):
        lines = content.splitlines(keepends=True)
        return save(name, "".join([*lines[:place], "thanks for that\n", *lines[place:]]))

    path = with_bare_line("a.txt", as_fasttext(" "))
    assert learnt(path)[0] == several[0]
    assert f"line {place + 1}: the record names no labels" in train(path).stderr
    path = with_bare_line("b.txt", "".join(f"__label__{label} {text}\n" for text, label in TICKETS))
    assert f"line {place + 1}: no word of the line starts with __label__" in refusal(path)
    assert learnt(path, "--skip-bad-rows") == single


def test_a_fasttext_label_may_have_a_comma(learnt, save):
    lines = "__label__food,drink some tea\n__label__toys a ball\n__label__food,drink a bun\n"
    assert learnt(save("a.txt", lines))[0] == {"food,drink": 2, "toys": 1}
    cells = "__label__a,some tea\n__label__b,a red ball\n__label__a,a warm bun\n"
    assert learnt(save("b.txt", cells), "--label-column", 1)[0] == {
        "__label__a": 2,
        "__label__b": 1,
    }


def test_scores_are_said_to_be_scores(train, save):
    def said(labels):
        return train(save("a.csv", table(("text", "label"), *(("a b", x) for x in labels)))).stderr

    assert "look like scores" in said(n / 29 for n in range(30))
    assert "like scores" not in said(n / 2 for n in range(1, 11))
    assert "like scores" not in said(range(30))
