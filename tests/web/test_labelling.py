"""`bayesift label`, through the routes that its page uses."""

import csv
import io
import json
import random
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from scipy.stats import binomtest

from web.serving import read_csv, write_csv


@pytest.fixture
def truth(reviews):
    return [(text, sentiment) for _, text, sentiment in read_csv(reviews)[1:]]


@pytest.fixture
def unlabelled(reviews, tmp_path):
    header, *rows = [row[:2] for row in read_csv(reviews)]
    return write_csv(tmp_path / "pile.csv", header, rows)


@pytest.fixture
def begun(label, unlabelled):
    server = label(unlabelled)
    server.change("labels", add=["a", "b"])
    return server


def labelled_rows(server):
    body = server.request("/page/labelled?own=true", b"").body
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"), newline="")))


def test_a_fifth_of_the_rows_check_the_model_and_the_others_teach_it(
    cli, label, unlabelled, truth, tmp_path
):
    before = unlabelled.read_bytes()
    server = label(unlabelled)
    names = sorted({sentiment for _, sentiment in truth})
    server.change("labels", add=names)
    offers = []
    for _ in range(60):
        [offer] = server.get("rows", more=1)["rows"]
        server.answer(offer["row"], names.index(truth[offer["row"]][1]))
        offers.append(offer)
    assert len({offer["row"] for offer in offers}) == 60
    assert all(("guess" in offer) == ("html" in offer) != offer["is_check"] for offer in offers)
    assert 10 <= sum(offer["is_check"] for offer in offers[10:]) <= 12

    progress = server.get("progress")
    accuracy = progress["accuracy"]
    assert 0 <= accuracy["rows"] - sum(offer["is_check"] for offer in offers) <= 6
    right = round(accuracy["share"] * accuracy["rows"])
    wilson = binomtest(right, accuracy["rows"]).proportion_ci(method="wilson")
    assert (accuracy["low"], accuracy["high"]) == pytest.approx(tuple(wilson), abs=1e-4)
    recalls = [entry["recall"] for entry in progress["recalls"]]
    assert sum(one["share"] * one["rows"] for one in recalls) == pytest.approx(right)
    assert sum(entry["share"]["share"] for entry in progress["recalls"]) == pytest.approx(1)
    report = server.json("/page/report?own=true", b"")["html"]
    for entry in progress["recalls"]:
        assert f"“{entry['name']}” {entry['share']['share']:.0%}" in report

    rows, folder = labelled_rows(server), tmp_path / "work"
    guesses = cli.predict(folder / "model.bsm", folder / "rows.csv")
    summary = cli.json("predict", "-m", folder / "model.bsm", folder / "rows.csv", "--summary")
    assert [entry["estimate"] for entry in summary["classes"]] == [None, None]
    answered = {offer["row"] for offer in offers}
    for number, (row, guess, (text, sentiment)) in enumerate(
        zip(rows, guesses, truth, strict=True)
    ):
        expected = (
            (sentiment, "person") if number in answered else (guess["prediction"] or "", "model")
        )
        assert (row["review"], row["bayesift_label"], row["bayesift_labelled_by"]) == (
            text,
            *expected,
        )
    assert cli.json("train", folder / "labels.csv", "-o", tmp_path / "again.bsm")["rows"] == 60
    assert unlabelled.read_bytes() == before


def test_a_typical_unsure_row_is_wanted_before_odd_and_sure_ones(label, tmp_path):
    rows = [
        (f"{word} thing {n}", word if n < 10 else "") for n in range(25) for word in ("good", "bad")
    ]
    rows += [(f"odd{n} rare{n}", "") for n in range(20)]
    rows += [(f"parcel late again w{n}", "") for n in range(20)]
    server = label(write_csv(tmp_path / "a.csv", ("text", "label"), rows))
    first = server.get("rows", more=1)["rows"][0]
    assert rows[first["row"]][0].startswith("parcel")


def test_random_labels_are_not_called_learnable(label, truth, tmp_path):
    draws = random.Random(0)
    rows = [(text, draws.choice("ab")) for text, _ in truth]
    accuracy = label(write_csv(tmp_path / "a.csv", ("text", "label"), rows)).get("progress")[
        "accuracy"
    ]
    assert accuracy["rows"] == len(rows)
    assert accuracy["low"] < 0.5


def test_the_labels_of_the_file_are_used_and_a_slip_is_found(label, tmp_path):
    rows = [
        (f"{word} number {n}", name)
        for n in range(30)
        for word, name in (("fine", "Good"), ("awful", "bad"))
    ]
    rows[:4] = [("fine thing", "good"), ("awful thing", "Good"), ("fine", ""), ("", "")]
    server = label(write_csv(tmp_path / "a.csv", ("text", "label"), rows))
    assert server.counts() == {"Good": 30, "bad": 28}
    assert server.get("doubts")["rows"] == [{"row": 1, "suggested": "bad"}]
    server.answer(1, 0)
    assert server.get("doubts")["rows"] == []
    assert [row["bayesift_labelled_by"] for row in labelled_rows(server)[:4]] == [
        "file",
        "person",
        "model",
        "",
    ]


def test_several_labels_a_row(cli, label, tmp_path):
    lists = [("red round", ["red", "round"]), ("red", ["red"]), ("round", ["round"]), ("x", [])] * 8
    path = tmp_path / "a.jsonl"
    path.write_text(
        "".join(
            json.dumps({"text": f"{t} {n}", "labels": names}) + "\n"
            for n, (t, names) in enumerate(lists)
        )
    )
    server = label(path)
    assert server.get("state")["several"]
    assert "several labels" in server.change("labels", 400, several=False)["error"]
    server.answer(1, 1)
    assert server.get("doubts")["count"] == 0
    assert [row["bayesift_label"] for row in labelled_rows(server)[:4]] == [
        "red|round",
        "round",
        "round",
        "",
    ]
    trained = cli.json("train", tmp_path / "work/labels.csv", "-o", tmp_path / "a.bsm")
    assert [(one["label"], one["rows"]) for one in trained["classes"]] == [
        ("red", 15),
        ("round", 17),
    ]


def test_renaming_joining_and_removing_can_be_undone(begun):
    begun.answer(0, 0)
    begun.answer(1, 1)
    begun.change("labels", add=["A ", "c"])
    assert begun.counts() == {"a": 1, "b": 1, "c": 0}
    for name, counts in ("A", {"a": 2}), ("B", {"a": 1, "B": 1}), ("", {"a": 1}):
        begun.change("labels", rename=1, name=name)
        assert begun.counts() == {**counts, "c": 0}
        begun.change("labels", undo=True)
        assert begun.counts() == {"a": 1, "b": 1, "c": 0}


def test_a_search_finds_words_in_any_case_and_script(label, tmp_path):
    texts = ["A REFUND, please", "nonrefundable", "Refunds take ages", "送餐太慢了", "ÉTÉ", "太好"]
    server = label(write_csv(tmp_path / "a.csv", ("id", "text"), enumerate(texts)))
    for words, rows in ("refund", {0, 2}), ("refund please", {0}), ("太慢", {3}), ("été", {4}):
        assert {found["row"] for found in server.get("find", words=words)["rows"]} == rows


def test_awkward_cells_come_back_as_they_were(label, tmp_path):
    texts = ["=1+1", "'=2", ' a, "b"\r\nc ', 'back\\"slash\\', "text", "\ufeff#;\t", "-x", "007"]
    path = tmp_path / "a.jsonl"
    rows = [
        {"text": text, "bayesift_row": n * 1.5, "label": "ab"[n % 2]}
        for n, text in enumerate(texts)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    server = label(path)
    shown = server.get("rows", row=range(len(texts)))["rows"]
    assert [offer["text"] for offer in shown] == texts
    body = server.request("/page/labelled?own=true&as=xlsx", b"").body
    cells = list(openpyxl.load_workbook(io.BytesIO(body)).active.iter_rows(min_row=2))
    assert [row[1].value for row in cells] == [row["bayesift_row"] for row in rows]
    assert (cells[0][0].value, cells[0][0].data_type) == ("=1+1", "s")
    assert labelled_rows(server)[0]["text"] == "'=1+1"


def test_no_label_is_lost_or_doubled_by_tabs_repeats_or_a_kill(label, begun, unlabelled):
    def tab(number):
        for row in range(20):
            begun.answer(row, row % 2, id=f"{number // 2}-{row}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(tab, range(4)))
    begun.kill()
    again = label(unlabelled)
    assert again.counts() == {"a": 10, "b": 10}
    for answer in "0-3", "0-3":
        assert again.change("undo", id=answer)["labelled"] == 20
    assert again.change("undo", id="1-3")["labelled"] == 19


@pytest.mark.posix
def test_a_full_disk_loses_nothing(label, unlabelled):
    server = label(unlabelled, preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
    server.change("labels", add=["a", "b"])
    server.answer(0, 0)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
    assert "cannot" in server.answer(1, 1, status=500)["error"]
    assert server.counts() == {"a": 1, "b": 0}
    server.kill()
    assert label().counts() == {"a": 1, "b": 0}


def test_a_folder_is_one_server_s_and_replaces_nobody_s_files(cli, begun, reviews, tmp_path):
    folder = tmp_path / "work"
    assert "another bayesift" in cli.error("label", folder)
    begun.kill()
    assert "other rows, from pile.csv" in cli.error("label", folder, reviews, status=2)
    (folder / "rows.csv").write_text((folder / "rows.csv").read_text().replace("\n2,", "\n9,"))
    assert "has been changed" in cli.error("label", folder)
    (folder / "labelling.json").write_text('{"format": 1}')
    assert "damaged" in cli.error("label", folder)
    own = write_csv(tmp_path / "labels.csv", ["text"], [["mine"]])
    assert "would replace it" in cli.error("label", tmp_path, own)
    assert read_csv(own) == [["text"], ["mine"]]


@pytest.mark.posix
def test_a_link_in_the_folder_is_not_followed(begun, tmp_path):
    outside = write_csv(tmp_path / "outside.csv", ["text"], [["mine"]])
    (tmp_path / "work/labels.csv").symlink_to(outside)
    begun.answer(0, 0)
    begun.get("rows", more=1)
    assert read_csv(outside) == [["text"], ["mine"]]
    assert "symbolic link" in begun.log


def test_work_that_is_set_aside_can_be_taken_up_again(label, begun, tmp_path):
    stale = begun.answer(0, 0)["file"]
    assert begun.change("set-aside")["rows"] == 0
    assert begun.json("/page/begin?name=../new.txt", b"one\ntwo\n")["name"] == "new.txt"
    assert "Another file" in begun.answer(0, 0, file=stale, status=409)["error"]
    begun.kill()
    (tmp_path / "work").rename(tmp_path / "later")
    (tmp_path / "later/earlier-1").rename(tmp_path / "work")
    assert label().counts() == {"a": 1, "b": 0}


def test_the_routes_need_the_token_and_refuse_bad_requests(begun):
    assert len(begun.url.partition("#token=")[2]) == 48
    for route in "state", "rows", "find", "doubts", "progress", "form", "model":
        begun.error(401, f"/page/{route}", headers={})
    for route in "begin", "set-aside", "answer", "undo", "labels", "columns", "report", "labelled":
        begun.error(401, f"/page/{route}", b"{}", headers={"Authorization": "Bearer wrong"})
    begun.error(403, "/", headers={"Origin": "http://example.org"})
    begun.error(404, "/page/rows.csv")
    assert "no model yet" in begun.error(404, "/page/model")
    for bad in {"row": 300}, {"row": -1}, {"row": "1"}, {"labels": [2]}, {"labels": 0}, {"id": 1}:
        begun.change("answer", 400, **{"id": "x", "row": 0, "labels": [0], **bad})
    begun.answer(0, 0, 1, status=409)
    begun.change("labels", 400, add=["two\nlines"])
    begun.error(400, "/page/answer", b"[" * 10_000)
    begun.error(400, "/page/rows?row=300")
    assert begun.get("state")["latest"] is None


def test_labels_that_train_would_not_take_are_not_taken(cli, label, data, tmp_path):
    for name, cause in [
        ("prodigy-reject/answers.jsonl", "--where answer=accept"),
        ("workbooks/formula-stored-as-zero.xlsx", "never computed"),
    ]:
        assert cause in cli.error("label", tmp_path / "work", data / "inputs" / name)
    repeated = label(data / "inputs/repeated-columns/issues.csv")
    assert repeated.counts() == {"billing": 12, "delivery": 12, "login": 12}


@pytest.mark.posix
def test_the_work_is_as_private_as_its_data(label, unlabelled, tmp_path):
    (tmp_path / "work").mkdir()
    unlabelled.chmod(0o600)
    server = label(unlabelled)
    server.get("rows", more=1)
    for name in "rows.csv", "labels.csv", "labelling.json":
        assert (tmp_path / "work" / name).stat().st_mode & 0o077 == 0
