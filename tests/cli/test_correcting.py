"""update, forget, merge and compact."""

import subprocess
from pathlib import Path

import pytest

KINDS = ["auto", "multinomial", "complement", "bernoulli"]


def essence(cli, model, kind):
    """What must be as after training afresh: the counts, and for a textbook kind every byte."""
    return cli("inspect", "-m", model, "--counts").stdout if kind == "auto" else model.read_bytes()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", [[], ["--max-features", 50]])
def test_changing_a_model_is_training_afresh(cli, trained, table, review_rows, kind, limit):
    parts = [review_rows[:10], review_rows[10:200], review_rows[200:]]
    models = [trained(part, *limit, kind=kind) for part in parts]
    whole = essence(cli, trained(review_rows, *limit, kind=kind), kind)
    first = models[0].read_bytes()
    changed = Path("changed")

    cli("merge", *models, "-o", changed)
    assert essence(cli, changed, kind) == whole
    cli("update", "-m", models[0], table(parts[1]), table(parts[2]), "-o", changed)
    assert essence(cli, changed, kind) == whole
    assert models[0].read_bytes() == first
    cli("forget", "-m", changed, table(parts[0] + parts[2]))
    assert essence(cli, changed, kind) == essence(cli, models[1], kind)


@pytest.mark.parametrize("kind", ["auto", "multinomial"])
def test_a_forgotten_row_leaves_the_file(cli, trained, table, review_rows, kind):
    secret = [("private", "xylophonist")]
    model = trained(review_rows + secret, kind=kind)
    assert b"xylophonist" in model.read_bytes()
    cli("forget", "-m", model, table(secret))
    assert b"xylophonist" not in model.read_bytes()
    assert len(cli.json("inspect", "-m", model)["classes"]) == 2


def test_updates_at_once_lose_nothing(cli, trained, table, review_rows):
    model = trained(review_rows[:60])
    Path("link").symlink_to(model)
    parts = [review_rows[start : start + 30] for start in range(60, 300, 30)]
    commands = [("update", "-m", model, table(part)) for part in parts[:4]]
    commands += [("update", "-m", "link", table(part), "-o", model) for part in parts[4:6]]
    commands += [("merge", trained(part), model, "-o", model) for part in parts[6:]]
    processes = [subprocess.Popen(cli.argv(*command, "--quiet")) for command in commands]
    assert [process.wait() for process in processes] == [0] * 8
    assert model.read_bytes() == trained(review_rows).read_bytes()


def test_merge_names_the_model_and_the_option_that_differ(cli, trained, review_rows):
    other = trained(review_rows, "--ngrams", 2)
    error = cli.error("merge", trained(review_rows), other, "-o", "m")
    assert other.name in error
    assert "--ngrams" in error


def test_tuning_changes_the_mix_and_not_the_counts(cli, trained, table, review_rows):
    models = [trained(review_rows[start::30], kind="auto") for start in range(30)]
    cli("merge", *models, "-o", "plain")
    assert cli.json("merge", *models, "-o", "tuned", "--tune", table(review_rows))["rows"] == 300
    assert essence(cli, "plain", "auto") == essence(cli, "tuned", "auto")
    assert cli.predict("plain", "-t", "not good") != cli.predict("tuned", "-t", "not good")


def test_a_model_without_counts_says_so(cli, trained, table, review_rows):
    cli("compact", "-m", trained(review_rows, kind="auto"), "-o", "small")
    for model, reason in [("small", "compact"), (trained(review_rows, kind="nbsvm"), "nbsvm")]:
        assert not cli.json("inspect", "-m", model)["updatable"]
        assert reason in cli.error("update", "-m", model, table(review_rows))
        assert reason in cli.error("forget", "-m", model, table(review_rows))
        assert reason in cli.error("merge", model, model, "-o", "m")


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
