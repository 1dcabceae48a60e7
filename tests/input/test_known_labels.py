"""What a model knows decides how a file for it is read."""

import pytest

ROWS = "".join(
    f"{text} number {n},{label}\n"
    for n in range(6)
    for text, label in [("a lovely kettle", "positive"), ("an awful toaster", "negative")]
)


@pytest.fixture
def moods(train, save):
    train(save("first.csv", "review,sentiment\n" + ROWS))
    return train.model


@pytest.fixture
def classes(cli):
    def of(model):
        return {each["label"]: each["rows"] for each in cli.json("inspect", "-m", model)["classes"]}

    return of


@pytest.mark.parametrize("verb", ["update", "forget", "evaluate"])
@pytest.mark.parametrize("header", ["review,product\n", "review,category\n", ""])
def test_a_file_without_the_labels_is_refused(cli, moods, save, verb, header):
    before = moods.read_bytes()
    path = save("a.csv", header + "it boils very fast,kettle\nit burns the bread,toaster\n" * 3)
    assert "--label-column" in cli.error(verb, "-m", moods, path)
    assert moods.read_bytes() == before


def test_new_classes_come_from_a_column_that_is_named(cli, moods, save, classes):
    cli("update", "-m", moods, save("a.csv", "review,sentiment\nso so,neutral\n"))
    cli("update", "-m", moods, save("b.csv", "who knows,unsure\n"), "--label-column", 2)
    assert classes(moods) == {"negative": 6, "neutral": 1, "positive": 6, "unsure": 1}


@pytest.mark.parametrize(
    ("rows", "positive"),
    [
        ("awful,negative\n", 0),
        ("negative,awful\n", 0),
        ("review,negative\n", 0),
        ("shop,review,verdict\nnorth,awful,negative\n", 0),
        ("Too long,negative\n" + "".join(f"a very fine film {n},positive\n" for n in range(9)), 9),
    ],
)
def test_known_labels_tell_the_column_and_are_no_heading(cli, moods, save, classes, rows, positive):
    cli("update", "-m", moods, save("a.csv", rows))
    assert classes(moods) == {"negative": 7, "positive": 6 + positive}


@pytest.mark.parametrize("names", ["review,sentiment", "column1,column2", "said,verdict"])
def test_the_columns_that_an_audit_adds_do_not_disturb(cli, moods, save, classes, names):
    rows = f"{names},suggested,confidence\nit never did work,negative,positive,0.9\n"
    header = ["--header"] if names != "review,sentiment" else []
    cli("update", "-m", moods, save("a.csv", rows), *header)
    assert classes(moods) == {"negative": 7, "positive": 6}


def test_numbers_under_another_name_are_not_the_labels(cli, train, save):
    train(save("first.csv", "text,liked\ngood,1\nbad,0\n"))
    path = save("a.csv", "text,verified\nfine,0\npoor,1\n")
    assert "--label-column" in cli.error("update", "-m", train.model, path)


def test_a_header_with_the_models_text_may_name_its_labels(cli, moods, save):
    (row,) = cli.predict(moods, save("a.csv", "review,positive,negative\na lovely kettle,3,0\n"))
    assert (row["review"], row["prediction"]) == ("a lovely kettle", "positive")


def test_the_model_remembers_its_weights_and_label_columns(cli, train, save):
    path = save("a.csv", "text,red,blue,w\nrose,1,0,2\nsky,0,1,3\nplum,1,1,1\n")
    train(path, "--label-columns", "red,blue", "--weight-column", "w")
    said = cli("update", "-m", train.model, path).stderr
    assert 'labels from "red", "blue", weights from "w"' in said
    said = cli("update", "-m", train.model, save("b.csv", "text,red,blue\nsea,0,1\n")).stderr
    assert 'with no column "w", each row weighs 1' in said
