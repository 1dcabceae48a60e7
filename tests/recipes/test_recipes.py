"""The letters recipe and the lemma recipe give the figures that their users know."""

import csv
from statistics import mean

import pytest

LETTERS = ["--kind", "multinomial", "--tokens", "letters", "--unknown", "smooth"]
LEMMAS = [
    *("--kind", "multinomial", "--tokens", "alphanumeric", "--strip-urls"),
    *("--stop-words", "english", "--lemmatize", "--max-features", 3000),
]


@pytest.mark.parametrize(
    ("rows", "text", "label", "probability"),
    [
        (10, "perfect for all ages, so good will buy again", "positive", 0.84875),
        (10, "this is so awesome yeheey", "positive", 0.68467),
        (10, "bad advertisement annoying", "negative", 0.61717),
        (3, "buy loved", "positive", 0.86613),
        (4, "stupid product", "negative", 0.77248),
    ],
)
def test_letters_on_ten_reviews(cli, data, tmp_path, rows, text, label, probability):
    lines = (data / "wild/nb.csv").read_bytes().splitlines(keepends=True)
    model = tmp_path / "model"
    cli("train", "-", *LETTERS, "-o", model, stdin=b"".join(lines[: rows + 1]))
    [answer] = cli.predict(model, "-t", text)
    assert answer["prediction"] == label
    assert answer["confidence"] == pytest.approx(probability, abs=1e-5)


def test_letters_on_imdb(cli, data_set, tmp_path):
    train, model = data_set("imdb", "train"), tmp_path / "model"
    cli("train", train, *LETTERS, "-o", model)
    published_split = cli.json("evaluate", "-m", model, data_set("imdb", "test"))
    assert published_split["accuracy"] == pytest.approx(0.8097, abs=0.001)
    assert cli.json("evaluate", train, *LETTERS)["accuracy"] == pytest.approx(0.845, abs=0.01)


@pytest.mark.parametrize(
    ("variant", "least"),
    [(["--presence"], 0.85), (["--denominator", "rows", "--presence-at-predict"], 0.849)],
)
def test_lemmas_on_imdb(cli, data_set, variant, least):
    reviews = [data_set("imdb", "train"), data_set("imdb", "test")]
    runs = [
        cli.json("evaluate", *reviews, *LEMMAS, *variant, "--seed", seed) for seed in range(1, 6)
    ]
    assert [run["rows"] for run in runs] == [12500] * 5
    assert mean(run["accuracy"] for run in runs) >= least


def test_lemmas_are_those_of_nltk(cli, data):
    with (data / "wordnet_lemmas.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    text = " ".join(row["word"] for row in rows)
    nouns = [row["noun"] for row in rows]
    verbs_first = [row["noun"] if row["verb"] == row["word"] else row["verb"] for row in rows]
    assert cli.json("tokenize", "--lemmatize", "-t", text)["tokens"] == nouns
    assert cli.json("tokenize", "--lemmatize-verbs", "-t", text)["tokens"] == verbs_first


def test_a_model_applies_its_text_steps_without_the_file_of_stop_words(cli, tmp_path):
    stop_words, model = tmp_path / "stop.txt", tmp_path / "model"
    stop_words.write_text("Really\n")
    steps = ["--strip-urls", "--stop-words", stop_words, "--lemmatize", "--stem", "english"]
    rows = "text,label\ngeese running,a\nmice sleeping,b\n"
    cli("train", "-", *LETTERS, *steps, "-o", model, stdin=rows)
    stop_words.unlink()
    [answer] = cli.predict(model, "-t", "A goose really runs http://mice.example")
    assert answer["known"] == pytest.approx(2 / 3, abs=1e-3)
    assert answer["confidence"] == pytest.approx(0.8)
