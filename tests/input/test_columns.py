"""Which columns are taken, and what becomes of bad rows."""

import gzip
import json
import resource

import pytest


def rows_of(pattern, count=40):
    """`{t}` is a text, `{l}` a label, `{k}` another category and `{n}` the row's number."""
    return "".join(
        pattern.format(
            t=f"this is text number {'abcdefg'[n % 7] * n}", l="xy"[n % 2], k="pqr"[n % 3], n=n
        )
        + "\n"
        for n in range(count)
    )


@pytest.mark.parametrize(
    ("header", "pattern", "text", "label"),
    [
        ("id,Body,shop,CLASS", "{n},{t},{k},{l}", "Body", "CLASS"),
        ("airline,airline_sentiment,tweetText", "{k},{l},{t}", "tweetText", "airline_sentiment"),
        ("label,label_text,text", "{l},{l},{t}", "text", "label"),
        ("nr,a,b", "{n},{l},{t}", "b", "a"),
        (",0,1", "{n},{t},{l}", "0", "1"),
        ("email,said,verdict", "u{n}@example.org,{t},{l}", "said", "verdict"),
        ("", "{n},2024-01-01,{t},{l}", "column3", "column4"),
    ],
)
def test_columns_are_found_and_reported(train, save, header, pattern, text, label):
    done = train(save("a.csv", header + "\n" + rows_of(pattern)), "--json")
    assert f'text from "{text}", labels from "{label}"' in done.stderr
    assert json.loads(done.stdout)["rows"] == 40


def test_a_first_row_whose_label_is_a_usual_name_is_data(learnt, save):
    rows = "is it free,question\nnice work,comment\nwhen is it,question\nwell done,comment\n"
    assert learnt(save("a.csv", rows))[0] == {"comment": 2, "question": 2}


@pytest.mark.parametrize(
    ("header", "pattern", "option"),
    [
        ("text,mood,shop", "{t},{l},{k}", "--label-column"),
        ("text,sentiment,topic", "{t},{l},{k}", "--label-column"),
        ("pros,cons,label", "{t},{t} too,{l}", "--text-column"),
    ],
)
def test_two_plausible_readings_stop_it(train, refusal, save, header, pattern, option):
    path = save("a.csv", header + "\n" + rows_of(pattern))
    error = refusal(path)
    assert option in error and "this is text" in error
    assert all(f'"{name}"' in error for name in header.split(","))
    assert f'from "{header.split(",")[1]}"' in train(path, option, "2").stderr


def test_an_id_is_not_a_label(refusal, save):
    assert "--label-column" in refusal(save("a.csv", "nr,text\n" + rows_of("{n},{t}")))


def test_an_unknown_column_lists_the_known(refusal, save):
    error = refusal(save("a.csv", "text,label\nred,a\n"), "--text-column", "txt", status=2)
    assert '"txt"' in error and '"text", "label"' in error


def test_the_model_finds_its_column_again(cli, model, save):
    path = save("a.csv", "text,REVIEW\nred red red,blue\n")
    assert cli.predict(model, path)[0]["prediction"] == "b"


def test_several_text_columns_are_joined(learnt, save):
    apart = learnt(save("a.csv", "a,b,label\nred,blue,x\n"), "--text-column", "a,b")
    assert apart == learnt(save("b.csv", "text,label\nred blue,x\n"))


def test_a_decimal_comma_is_read_rightly(train, save):
    train(save("a.csv", "size,kind\n1.25,s\n1.5,s\n,s\n1200.5,l\n1300,l\n"), "--kind", "gaussian")
    expected = train.model.read_bytes()
    german = "size;kind\n1,250;s\n1,5;s\nn/a;s\n1.200,5;l\n1.300;l\n"
    train(save("b.csv", german), "--kind", "gaussian")
    assert train.model.read_bytes() == expected


def test_kinds_without_text_take_every_column_but_the_label(train, save):
    path = save("a.csv", "a,w,class,b\n1,1,x,2\n3,2,y,4\n")
    said = train(path, "--kind", "categorical", "--weight-column", "w").stderr
    assert 'categories from "a", "b", labels from "class", weights from "w"' in said


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"red,a,1,1,more", "5 cells"),
        (b"red,a", "2 cells"),
        (b"red, ,1,1", "no label"),
        (b"red,#N/A,1,1", "formula"),
        (b'"red,a,1,1', "never closed"),
        (b"r\xe9d,a,1,1", "--encoding"),
        (b"red,a,big,1", "not a number"),
        (b"red,a,1,-1", "weight"),
    ],
)
@pytest.mark.parametrize("before", [1, 30_000])
def test_a_bad_row_stops_the_run_or_is_reported(train, refusal, save, row, cause, before):
    good = b'"two,\nlines",b,1,1\n'
    path = save("a.csv", b"text,label,size,w\n" + good * before + row + b"\n" + good * 2)
    options = ("--numeric-columns", "size", "--weight-column", "w")
    place = f"a.csv, line {2 * before + 2}: "
    error = refusal(path, *options)
    assert place in error and cause in error
    done = train(path, *options, "--skip-bad-rows", "--json")
    assert "skipped 1 bad row" in done.stderr and place in done.stderr
    assert json.loads(done.stdout)["rows"] == before + 2


@pytest.mark.parametrize(
    "bad", ['{"text": "a" "label": "x"}', '{"text": "a"}', '{"text": [1,}', "7"]
)
def test_a_bad_json_line_is_named(refusal, save, bad):
    good = '{"text": "a", "label": "x"}\n'
    assert "line 3: " in refusal(save("a.jsonl", f"{good}\n{bad}\n{good}"))


def test_text_in_nameless_columns_is_not_lost(learnt, train, refusal, save):
    filler = "a,fine,,\n" * 9
    spilt = save("a.csv", f"label,text,,\n{filler}b,one,two,three\n")
    assert "line 11: cells past" in train(spilt).stderr
    assert learnt(spilt) == learnt(save("b.csv", f'label,text\n{filler}b,"one,two,three"\n'))
    assert "line 11: " in refusal(save("c.csv", f"text,label,,\n{filler}one,two,b,\n"))


@pytest.mark.parametrize("content", ["", "\n\n", "text,label\n", "[]"])
def test_no_rows_is_an_error(refusal, save, content):
    assert "no rows" in refusal(save("a.json" if content == "[]" else "a.csv", content))


LONG = 65 << 20
PAST_LIMITS = {
    "record.csv": lambda: b'text,label\n"' + b"a\n" * (LONG // 2),
    "record.jsonl": lambda: b'{"text":"a","label":"b"}\n{"text":"' + b"a" * LONG,
    "record.json": lambda: b'[{"text":"' + b"a" * LONG + b'"}]',
    "columns.csv": lambda: b"text,label\n" + b"," * 20_000 + b"a\n",
    "all-columns.csv": lambda: (b"a," * 100_000 + b"\n") * 3,
    "long-nesting.jsonl": lambda: b'{"a":1}\n{"a":' + b"[" * (50 << 20) + b"}",
    "columns.jsonl": lambda: json.dumps(dict.fromkeys(range(20_000), 1)).encode(),
    "nesting.jsonl": lambda: b'{"text":"a","label":"b"}\n{"a":' + b"[" * 200 + b"]" * 200 + b"}",
    "nesting.json": lambda: b"[" * 1_000_000,
    "expansion.gz": lambda: (
        gzip.compress(b"text,label\n") + gzip.compress((b"a" * 999 + b",b\n") * 4000) * 100
    ),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
@pytest.mark.posix
def test_input_past_a_limit_is_refused_within_a_gigabyte(refusal, save, name):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    path = save(name, PAST_LIMITS[name]())
    assert "the limit of" in refusal(path, "--threads", "2", preexec_fn=cap)
    path.unlink()


def test_a_row_of_totals_is_not_a_class(refusal, save):
    assert "line 4: this is a row of totals" in refusal(
        save("a.csv", "text,stars\na,5\nb,5\nTotal,10")
    )


def test_labels_that_look_the_same_are_one_class(learnt, save):
    rows = "text,label\na,café\nb,café\nc,cafe\u0301\nd,ＣＡＦＥ\u0301\n"
    assert learnt(save("a.csv", rows))[0] == {"café": 4}


def test_a_model_finds_nameless_columns_again(cli, train, save):
    path = save("a.csv", rows_of("{k},{l},short text {n},{t}"))
    train(path, "--text-column", 3, "--label-column", 2)
    said = cli("evaluate", "-m", train.model, path).stderr
    assert 'text from "column3", labels from "column2"' in said


def test_a_record_without_its_text_is_mentioned(train, save):
    path = save("a.jsonl", '{"text": "a", "label": "x"}\n{"txet": "b", "label": "y"}\n')
    assert "line 2: the record lacks the key of the text" in train(path).stderr


@pytest.mark.parametrize(("header", "pattern"), [("nr,mood", "{n},{l}"), ("label", "{l}")])
def test_labels_never_stand_in_for_a_missing_text(cli, model, save, header, pattern):
    path = save("a.csv", header + "\n" + rows_of(pattern))
    assert "--text-column" in cli.error("predict", "-m", model, path)


def test_a_title_above_one_column(records, save):
    assert records(save("a.csv", "March\n\nreview\nred, I think\n")) == [{"review": "red, I think"}]
