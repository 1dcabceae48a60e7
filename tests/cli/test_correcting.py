"""correct, update, forget, merge and compact."""

import csv
import subprocess
from pathlib import Path

import pytest

KINDS = ["auto", "nbsvm", "multinomial", "complement", "bernoulli"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", [[], ["--max-features", 50]])
def test_changing_a_model_is_training_afresh(cli, trained, table, review_rows, kind, limit):
    parts = [review_rows[:10], review_rows[10:200], review_rows[200:]]
    models = [trained(part, *limit, kind=kind) for part in parts]
    whole = trained(review_rows, *limit, kind=kind).read_bytes()
    first = models[0].read_bytes()
    changed = Path("changed")

    cli("merge", *models, "-o", changed)
    assert changed.read_bytes() == whole
    cli("update", "-m", models[0], table(parts[1]), table(parts[2]), "-o", changed)
    assert changed.read_bytes() == whole
    assert models[0].read_bytes() == first
    cli("forget", "-m", changed, table(parts[0] + parts[2]))
    assert changed.read_bytes() == models[1].read_bytes()


@pytest.mark.parametrize("kind", ["auto", "nbsvm", "multinomial"])
def test_a_forgotten_row_leaves_the_file(cli, trained, table, review_rows, kind):
    secret = [("private", "xylophonist")]
    model = trained(review_rows + secret, kind=kind)
    assert b"xylophonist" in model.read_bytes()
    cli("forget", "-m", model, table(secret))
    assert b"xylophonist" not in model.read_bytes()
    assert len(cli.json("inspect", "-m", model)["classes"]) == 2


@pytest.mark.parametrize("by_link", [False, pytest.param(True, marks=pytest.mark.posix)])
def test_updates_at_once_lose_nothing(cli, trained, table, review_rows, by_link):
    model = trained(review_rows[:60])
    Path("link").symlink_to(model)
    parts = [review_rows[start : start + 30] for start in range(60, 300, 30)]
    commands = [("update", "-m", model, table(part)) for part in parts[:4]]
    other_name = "link" if by_link else model.name
    commands += [("update", "-m", other_name, table(part), "-o", model) for part in parts[4:6]]
    commands += [("merge", trained(part), model, "-o", model) for part in parts[6:]]
    processes = [subprocess.Popen(cli.argv(*command, "--quiet")) for command in commands]
    assert [process.wait() for process in processes] == [0] * 8
    assert model.read_bytes() == trained(review_rows).read_bytes()


def test_merge_names_the_model_and_the_option_that_differ(cli, trained, review_rows):
    other = trained(review_rows, "--ngrams", 2)
    error = cli.error("merge", trained(review_rows), other, "-o", "m")
    assert other.name in error
    assert "--ngrams" in error


def test_a_model_that_keeps_its_rows_needs_no_tuning(cli, trained, table, review_rows):
    models = [trained(review_rows[start::3], kind="auto") for start in range(3)]
    done = cli("merge", *models, "-o", "tuned", "--tune", table(review_rows[:50]))
    assert "--tune was not needed" in done.stderr
    assert Path("tuned").read_bytes() == trained(review_rows, kind="auto").read_bytes()


def test_a_compact_model_cannot_be_changed(cli, trained, table, review_rows):
    cli("compact", "-m", trained(review_rows, kind="auto"), "-o", "small")
    described = cli.json("inspect", "-m", "small")
    assert (described["updatable"], described["kept_rows"]) == (False, 0)
    for verb in ["update", "forget", "correct"]:
        assert "compact" in cli.error(verb, "-m", "small", table(review_rows))
    assert "compact" in cli.error("merge", "small", "small", "-o", "m")


@pytest.mark.parametrize(("kind", "rows"), [("nbsvm", "all its rows"), ("multinomial", "no rows")])
def test_inspect_says_what_a_model_reveals(cli, trained, review_rows, kind, rows):
    shown = " ".join(cli("inspect", "-m", trained(review_rows, kind=kind)).stdout.split())
    assert f"every word and phrase that it saw, and {rows}" in shown


def test_a_correction_takes_the_old_label_back_until_it_is_forgotten(cli, trained, review_rows):
    model = trained(review_rows, kind="auto")
    before = model.read_bytes()
    old, text = review_rows[0]
    new = next(label for label, _ in review_rows if label != old)
    done = cli.json("correct", "-m", model, "-t", text, "--label", new)
    assert [done["changes"][key] for key in ("corrected", "changed", "relabelled")] == [1, 1, 1]
    assert done["estimate_before"]["accuracy"] > done["estimate"]["baseline"]
    assert cli.predict(model, "-t", text.upper())[0]["prediction"] == new
    relabelled = trained([(new, text), *review_rows[1:]], kind="auto")
    counts = [cli("inspect", "-m", each, "--counts").stdout for each in (model, relabelled)]
    assert counts[0] == counts[1]

    cli("correct", "-m", model, "-t", text, "--label", "mixed")
    assert cli.predict(model, "-t", text)[0]["prediction"] == "mixed"
    cli("forget", "-m", model, "-t", text, "--label", "mixed")
    assert cli.predict(model, "-t", text)[0]["prediction"] == new
    done = cli("forget", "-m", model, "-t", text, "--label", new)
    assert "Undid 1 correction" in done.stdout
    assert "still holds 1 text" in done.stderr
    assert model.read_bytes() == before


def test_what_cannot_be_meant_changes_nothing(cli, trained, table, review_rows):
    model = trained(review_rows, kind="auto")
    before = model.read_bytes()
    both = table([("positive", "so so"), ("negative", "So so")])
    assert "given both" in cli.error("correct", "-m", model, both)
    assert "no words" in cli.error("correct", "-m", model, "-t", " ", "--label", "positive")
    assert "never learned" in cli.error("forget", "-m", model, table([("positive", "the")]))
    assert "no more rows" in cli.error("forget", "-m", model, table(review_rows[:1] * 2))
    assert "--label" in cli.error("correct", "-m", model, "-t", "so so", status=2)
    assert "--label-column" in cli.error("correct", "-m", model, both, "--label", "a", status=2)
    assert model.read_bytes() == before
    assert "keeps no rows" in cli.error("correct", "-m", trained(review_rows), both, status=2)


def test_the_suspects_of_an_audit_can_be_edited_and_given_to_correct(cli, table, review_rows):
    label, text = "positive", "Excellent, I love it. Works perfectly and is easy to use."
    data = table([("negative", "@shop " + text), *review_rows[1:]])
    cli("train", data, "-o", "model")
    cli("audit", data, "-o", "suspects.csv")
    with open("suspects.csv", newline="", encoding="utf-8-sig") as file:
        suspects = list(csv.DictReader(file))
    edited = [row | {"label": label} if text in row["text"] else row for row in suspects]
    edits = table([list(row.values()) for row in edited], header=list(edited[0]))
    done = cli.json("correct", "-m", "model", edits)
    assert (done["rows"], done["changes"]["relabelled"]) == (300, 1)
    assert cli.predict("model", "-t", "@shop " + text)[0]["prediction"] == label


@pytest.mark.parametrize("repeat", [[], ["--weight-column", "w"]])
def test_a_weighted_row_is_forgotten_whole(cli, table, review_rows, repeat):
    header, secret = ("label", "text", "w"), ("positive", "xylophonist", 5)
    rows = [(*row, 1 + number % 3) for number, row in enumerate(review_rows)]
    cli("train", table([*rows, secret], header), "--weight-column", "w", "-o", "model")
    cli("forget", "-m", "model", table([secret], header), *repeat)
    cli("train", table(rows, header), "--weight-column", "w", "-o", "without")
    assert Path("model").read_bytes() == Path("without").read_bytes()


@pytest.mark.parametrize(("size", "most"), [("6KB", 6000), ("8 kib", 8192), ("0.01MB", 10_000)])
def test_compact_keeps_to_its_size(cli, review_model, reviews, size, most):
    cli("compact", "-m", review_model, "-o", "small", "--size", size)
    assert Path("small").stat().st_size <= most
    assert cli.json("evaluate", "-m", "small", reviews)["accuracy"] > 0.8


@pytest.mark.parametrize("options", [["--kind", "multinomial"], ["--weight-column", "weight"]])
def test_compact_drops_a_word_that_one_row_repeats_or_weighs_up(cli, tmp_path, options):
    rows = ["fine day,good,1", "fine fine thing,good,1", "poor day,bad,1", "poor thing,bad,1"] * 5
    table = "\n".join(["text,label,weight", *rows, "hunter2 hunter2 hunter2 day,bad,9"])
    full, small = tmp_path / "full.bsm", tmp_path / "small.bsm"
    cli("train", "-", "-o", full, "--label-column", "label", *options, stdin=table)
    cli("compact", "-m", full, "-o", small, "--size", "1MB")
    assert b"hunter2" in full.read_bytes()
    assert b"hunter2" not in small.read_bytes()


def test_compact_drops_what_one_row_had_unless_asked(cli, review_model):
    for options, known in [([], 0), (["--keep-rare"], 1)]:
        cli("compact", "-m", review_model, "-o", "small", *options)
        assert cli.predict("small", "-t", "Gerald")[0]["known"] == known


@pytest.mark.parametrize(
    ("second", "options", "status", "advice"),
    [
        ("blue", [], 2, "--keep-rare"),
        ("blue", ["--keep-rare", "--size", "1"], 2, "--size"),
        ("red", ["--keep-rare"], 1, "more rows"),
    ],
)
def test_compact_says_why_nothing_is_kept(cli, second, options, status, advice):
    cli("train", "-", "-o", "full", stdin=f"text,label\nred,a\n{second},b\n")
    assert advice in cli.error("compact", "-m", "full", "-o", "small", *options, status=status)


def test_a_second_label_is_refused_and_not_dropped(cli, review_model):
    arguments = ["-m", review_model, "-o", "new", "-t", "so so", "--label", "positive"]
    assert "only once" in cli.error("correct", *arguments, "--label", "negative", status=2)
    cli("correct", *arguments, "--label", "positive", "-t", "fair enough")
