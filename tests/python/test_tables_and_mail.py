"""Labels, exports and mail in Python are read as the command reads them in a file."""

import mailbox
from decimal import Decimal
from email.message import EmailMessage

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bayesift import DataError, TextClassifier, UsageError, read_mail
from input.tickets import NAMES, TAGGED, TICKETS, bits

TEXTS, LABELS = map(list, zip(*TICKETS, strict=True))
LONGER, TAGS = map(list, zip(*TAGGED, strict=True))
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table, dict]


def fitted(*data, **parameters):
    return TextClassifier("multinomial", **parameters).fit(*data)


def learnt(*data, **parameters):
    """The classes, and their probabilities for each text."""
    model = fitted(*data, **parameters)
    return list(map(str, model.classes_)), model.predict_proba(LONGER).round(6).tolist()


@pytest.fixture(scope="module")
def single():
    return learnt(TEXTS, LABELS)


@pytest.fixture(scope="module")
def several():
    return learnt(LONGER, TAGS, multi_label=True)


def test_lists_of_0_and_1_are_vectors():
    vectors = list(map(bits, TAGS))
    expected = learnt(LONGER, np.array(vectors), multi_label=True)
    assert expected[0] == ["0", "1", "2"]
    for y in (vectors, pd.Series(vectors), list(np.array(vectors, float))):
        assert learnt(LONGER, y, multi_label=True) == expected
    with pytest.raises(DataError, match="multi_label=True"):
        fitted(LONGER, vectors)


def test_dictionaries_have_the_keys_that_are_true(single, several):
    marks = [{name: np.float32(name in tags) for name in NAMES} for tags in TAGS]
    assert learnt(LONGER, marks, multi_label=True) == learnt(LONGER, marks) == several
    assert learnt(TEXTS, [{name: name == label for name in NAMES} for label in LABELS]) == single
    with pytest.raises(DataError, match=r"row 24: .* neither 0 nor 1"):
        fitted([*LONGER, "more"], [*marks, {"login": 0.4}])


@pytest.mark.parametrize("frame", FRAMES)
def test_a_table_may_have_its_labels_in_any_form(frame, several):
    assert learnt(frame({"text": LONGER, "labels": TAGS})) == several
    assert learnt(frame({"text": LONGER, "labels": list(map(repr, TAGS))})) == several
    columns = {"text": LONGER} | {name: [name in tags for tags in TAGS] for name in NAMES}
    assert learnt(frame(columns), label_columns=NAMES) == several
    joined = frame({"text": LONGER, "labels": list(map(";".join, TAGS))})
    with pytest.raises(DataError, match="multi_label label_separator ';'"):
        fitted(joined)
    assert learnt(joined, multi_label=True, label_separator=";") == several
    assert len(fitted(joined, whole_labels=True).classes_) == 6


def test_columns_of_one_name_are_all_read_or_refused(several):
    rows = [(text, *tags, None)[:3] for text, tags in TAGGED]
    assert learnt(pd.DataFrame(rows, columns=["text", "Labels", "Labels.1"])) == several
    with pytest.raises(UsageError, match='several columns are called "Labels"'):
        fitted(pd.DataFrame(rows, columns=["text", "Labels", "Labels"]))
    with pytest.raises(UsageError, match='several columns are called "text"'):
        fitted(pd.DataFrame(TICKETS, columns=["text", "text"]), LABELS)


def test_a_label_may_hold_the_separator():
    y = [["News|Sport", "c"], ["Weather"]] * 9
    model = fitted(["goal scored", "rain due"] * 9, y, multi_label=True)
    assert model.classes_.tolist() == ["News|Sport", "Weather", "c"]
    assert model.score(["goal scored", "rain due"], y[:2]) == 1


@pytest.mark.parametrize("frame", FRAMES)
def test_where_picks_the_labelled_rows(frame, single):
    answers = ["reject"] * 3 + ["accept"] * 24
    table = frame({"text": TEXTS[:3] + TEXTS, "label": ["login"] * 3 + LABELS, "answer": answers})
    with pytest.raises(DataError, match="where answer=accept"):
        fitted(table)
    with pytest.warns(UserWarning, match="left out 3 rows"):
        assert learnt(table, where="answer=accept") == single
    with pytest.warns(UserWarning, match="left out 3 rows"):
        model = fitted(table, where=["answer!=reject", "answer!=ignore"])
    assert len(model.predict(table)) == 27
    with pytest.raises(DataError, match="none of the 27 rows"):
        fitted(table, where="answer=maybe")


@pytest.mark.parametrize(
    "extra",
    [[("Words", "Response")], [("Words", "Topic"), ('{"ImportId":"A"}', '{"ImportId":"B"}')]],
)
def test_header_rows_in_a_frame_stop_it(single, extra):
    table = pd.DataFrame(extra + TICKETS, columns=["text", "label"])
    with pytest.raises(DataError, match=f"skip_rows {len(extra)}"):
        fitted(table)
    assert learnt(table, skip_rows=len(extra)) == single


def test_nested_names(single):
    records = [{"data": {"text": text}, "marks": [{"choices": [label]}]} for text, label in TICKETS]
    model = fitted(records, text_column="data.text", label_column="marks.0.choices")
    assert model.predict(records).tolist() == LABELS
    assert model.predict_proba(LONGER).round(6).tolist() == single[1]


def test_a_file_for_each_class(single, tmp_path):
    for name in NAMES:
        texts = [text for text, label in TICKETS if label == name]
        (tmp_path / f"{name}.txt").write_text("\n".join(texts), encoding="utf-8")
    assert learnt(tmp_path, label_from_file_name=True) == single


def test_a_frame_without_the_models_labels_is_refused():
    model = fitted(pd.DataFrame({"text": TEXTS, "topic": LABELS}))
    with pytest.raises(DataError, match="label_column"):
        model.partial_fit(pd.DataFrame({"text": TEXTS, "shop": ["north", "south"] * 12}))
    assert model.score(pd.DataFrame({"text": TEXTS, "team": LABELS})) == 1


@pytest.mark.parametrize("labels", [["True", "False"], ["1.0", "2.0"]])
def test_a_model_keeps_its_spelling_of_a_label(cli, tmp_path, labels):
    fitted(["red", "blue"], labels).save(tmp_path / "m.bsm")
    rows = '{"text": "red", "label": %s}\n' % ("true" if labels[0] == "True" else 1)
    cli("update", "-m", tmp_path / "m.bsm", "-", stdin=rows)
    classes = cli.json("inspect", "-m", tmp_path / "m.bsm")["classes"]
    assert {each["label"]: each["rows"] for each in classes} == {labels[0]: 2, labels[1]: 1}


def test_decimals_are_numbers():
    sizes = ["1.5", "2.5", "8.5", "9.5"]
    expected = fitted({"size": list(map(float, sizes))}, list("aabb")).predict_proba(
        {"size": [3.0]}
    )
    for frame in FRAMES:
        model = fitted(frame({"size": list(map(Decimal, sizes))}), list("aabb"))
        assert model.predict_proba(frame({"size": [Decimal(3)]})) == pytest.approx(expected)


@pytest.mark.parametrize("name", [None, "row"])
def test_pandas_index_is_not_learned_from(tmp_path, name):
    table = pd.DataFrame(
        {"size": [1, 2, 1, 2], "label": list("aabb")}, pd.Index([1, 2, 70, 90], name=name)
    )
    table.to_parquet(tmp_path / "t.parquet")
    from_file = TextClassifier("gaussian").fit(tmp_path / "t.parquet")
    from_arrow = fitted(pa.Table.from_pandas(table[["size"]]), table.label)
    for model in (from_file, from_arrow):
        assert model.predict_proba({"size": [1]})[0] == pytest.approx([0.5, 0.5])


def test_a_lazy_frame(single):
    table = pl.LazyFrame({"text": TEXTS, "label": LABELS})
    assert learnt(table) == learnt(table.select("text"), table.select("label")) == single


def message_of(number, text):
    """In one of the ways in which a mail program may encode it."""
    subject, body = text.rsplit(" ", 2)[0], " ".join(text.split()[-2:])
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", subject
    charset, encoding = [("utf-8", "base64"), ("latin-1", "quoted-printable")][number % 2]
    message.set_content(body, charset=charset, cte=encoding)
    if number % 3 == 0:
        message.add_alternative(f"<p>{body}</p>", subtype="html")
    if number % 4 == 0:
        message.add_attachment("other words", filename="note.txt")
    return message


@pytest.mark.parametrize("shape", ["mbox", "mbox in folders", "maildir", "maildir++", "eml"])
def test_mail_is_a_row_a_message(single, tmp_path, shape):
    root = tmp_path / "all" / "Mail"
    root.mkdir(parents=True)
    for number, (text, label) in enumerate(TICKETS):
        message = message_of(number, text)
        if shape in ("mbox in folders", "eml"):
            (root / label).mkdir(exist_ok=True)
        if shape == "eml":
            (root / label / f"{number}.eml").write_bytes(bytes(message))
            continue
        box = {
            "mbox": lambda name: mailbox.mbox(root / f"{name}.mbox"),
            "mbox in folders": lambda name: mailbox.mbox(root / name / "mail.mbox"),
            "maildir": lambda name: mailbox.Maildir(root / name),
            "maildir++": lambda name: mailbox.Maildir(root / "me").add_folder(name),
        }[shape](label)
        box.add(message)
        box.close()
    rows = [(" ".join(row["text"].split()), row["label"]) for row in read_mail(root.parent)]
    assert sorted(rows) == sorted(TICKETS)
    assert learnt(root) == single
    assert sorted(fitted(root).predict(root)) == sorted(LABELS)


def test_messages_and_mailboxes_are_texts(tmp_path):
    messages = [message_of(number, text) for number, text in enumerate(TEXTS)]
    box = mailbox.mbox(tmp_path / "inbox")
    for message in messages:
        box.add(message)
    box.flush()
    model = fitted(messages, LABELS)
    assert model.predict(box).tolist() == model.predict(tmp_path / "inbox").tolist() == LABELS
    box.close()


def test_mail_with_a_wrong_character_set_loses_nothing(tmp_path):
    head = b"From: a\nSubject: caf\xe9 =?unknown?Q?th=C3=A9?=\n"
    head += b"Content-Type: text/plain; charset=nope\n\n"
    (tmp_path / "a.eml").write_bytes(head + b"cr\xeape")
    (row,) = read_mail(tmp_path / "a.eml")
    assert row["text"].startswith("café") and row["text"].endswith("\ncrêpe")
