"""correct, and partial_fit with mistakes or a row at a time."""

import pickle

import pytest

from bayesift import DataError, TextClassifier


def saved(model, folder):
    model.save(folder / "model.bsm")
    return (folder / "model.bsm").read_bytes()


@pytest.mark.parametrize("kind", ["auto", "nbsvm"])
def test_a_row_at_a_time_gives_the_model_of_all(examples, tmp_path, kind):
    texts, labels = (list(column)[:120] for column in examples)
    model = TextClassifier(kind)
    for text, label in zip(texts, labels, strict=True):
        model.partial_fit([text], [label])
    assert saved(model, tmp_path) == saved(TextClassifier(kind).fit(texts, labels), tmp_path)


def test_a_correction_holds_in_the_type_of_the_labels(examples, tmp_path):
    texts, labels = list(examples[0]), [int(label == "positive") for label in examples[1]]
    model = TextClassifier().fit(texts, labels)
    before = saved(model, tmp_path)
    model.correct([texts[0], "I love it"], [1 - labels[0], 0])
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict([texts[0], "I love it"]).tolist() == [1 - labels[0], 0]
    with pytest.raises(DataError, match="never learned"):
        model.forget(["I love it", "the"], [0, 0])
    assert saved(model.forget([texts[0], "I love it"], [1 - labels[0], 0]), tmp_path) == before


def test_a_batch_of_mistakes_is_taken_as_corrections(examples):
    texts, labels = map(list, examples)
    model = TextClassifier().fit(texts[:270], labels[:270])
    other = {"positive": "negative", "negative": "positive"}
    wanted = [other[label] for label in model.predict(texts[270:])]
    with pytest.warns(UserWarning, match="taken as corrections"):
        model.partial_fit(texts[270:], wanted)
    assert model.predict(texts[270:]).tolist() == wanted
