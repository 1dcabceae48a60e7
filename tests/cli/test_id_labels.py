"""A label column that is really an id is refused with the cause; many real classes are not."""

from pathlib import Path

import pytest

TRAINERS = [
    "train {data} -o new",
    "train {data} -o new --kind multinomial",
    "train {data} -o new --multi-label",
    "update -m {model} {data}",
    "evaluate {data}",
    "evaluate {data} --folds 5",
    "audit {data}",
]


def rows_of(labels):
    return "label,text\n" + "".join(f"T{label},word w{label % 97}\n" for label in labels)


@pytest.mark.parametrize("command", TRAINERS)
@pytest.mark.parametrize("count", [20_001, 150_000])
def test_ids_are_refused(cli, trained, command, count):
    model = trained([("a", "red"), ("b", "blue")] * 1000)
    before = model.read_bytes()
    Path("ids.csv").write_text(rows_of([*range(count), 7, 8]))
    message = cli.error(*command.format(data="ids.csv", model=model).split())
    assert 'labels in "label" look like ids' in message
    assert "--label-column" in message
    assert model.read_bytes() == before
    assert not Path("new").exists()


def test_the_rest_of_many_ids_is_not_waited_for(cli):
    rows = rows_of(range(1_000_000)) + 'a,"a quote that is never closed\n'
    assert "look like ids" in cli.error("train", "-", "-o", "new", stdin=rows)


def test_fewer_ids_get_a_warning(cli):
    assert "are ids" in cli("train", "-", "-o", "m", stdin=rows_of(range(50))).stderr
    assert "are ids" not in cli("train", "-", "-o", "m", stdin=rows_of([*range(50)] * 2)).stderr


def test_real_classes_are_taken_though_each_comes_once_before_any_comes_again(cli):
    once = rows_of(range(25_000))
    twice = rows_of([*range(25_000)] * 2)
    model = cli.json("train", "-", "-o", "m", "--kind", "multinomial", stdin=twice)
    assert len(model["classes"]) == 25_000
    assert cli.json("update", "-m", "m", "-", stdin=once)["rows"] == 75_000
