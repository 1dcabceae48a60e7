"""Files as they were published, and two public suites of CSV cases."""

import json

import pytest

# What a file needs, in the order in which the errors ask for it.
NEEDS = {
    "kaggle_spam_latin1.csv": [("--encoding", "latin-1")],
    "financial_phrasebank_all-data.csv": [("--encoding", "latin-1")],
    "financial_phrasebank_Sentences_50Agree.txt": [("--delimiter", "@")],
    "chinese_finance_news_gbk.csv": [("--encoding", "gbk")],
    "sentiment140_testdata.manual.2009.06.14.csv": [("--label-column", "1")],
}


def test_each_published_file_gives_its_rows_and_labels(cli, data, train, refusal):
    for truth in json.loads((data / "wild/truth.json").read_text()):
        path = data / "wild" / truth["file"]
        if path.suffix == ".parquet":
            error = refusal(path)
            assert "Parquet" in error and "Python" in error
            continue
        options = []
        for option, value in NEEDS.get(path.name, []):
            assert option in refusal(path, *options), path.name
            options += [option, value]
        said = train(path, *options).stderr
        for role, column in ("text", truth["text_column"]), ("labels", truth["label_column"]):
            if not path.name.startswith("fasttext"):
                name = column if isinstance(column, str) else f"column{column}"
                assert f'{role} from "{name}"' in said
        found = cli.json("inspect", "-m", train.model)
        classes = {each["label"]: each["rows"] for each in found["classes"]}
        assert found["rows"] == truth["rows"], path.name
        assert len(classes) == truth["distinct_labels"], path.name
        assert classes.items() >= truth["labels"].items(), path.name


def test_csv_spectrum(data, records):
    cases = sorted((data / "csv-conformance/csv-spectrum/csvs").iterdir())
    assert cases
    for path in cases:
        expected = json.loads((path.parent.parent / f"json/{path.stem}.json").read_text())
        if path.stem == "location_coordinates":  # Its expected record is wrong as published.
            expected = [expected | {"Contact Phone Number": "2095257564"}]
        assert records(path, "--header", "--text-column", "1") == expected, path.name


def test_csv_test_data(data, records):
    cases = sorted((data / "csv-conformance/csv-test-data/json").iterdir())
    assert cases
    for answer in cases:
        path = answer.parent.parent / f"csv/{answer.stem}.csv"
        has_header = path.stem.startswith("header")
        rows = records(path, "--header" if has_header else "--no-header", "--text-column", "1")
        found = rows if has_header else [list(row.values()) for row in rows]
        assert found == json.loads(answer.read_text()), path.name


@pytest.mark.parametrize(
    "case",
    ["header-less-fields", "header-more-fields", "missing-quote", "quotes-with-unescaped-quote"],
)
def test_invalid_csv_is_refused_with_its_line(cli, data, model, refusal, case):
    path = data / f"csv-conformance/csv-test-data/csv/bad-{case}.csv"
    assert "line 2:" in refusal(path)
    assert "line 2:" in cli.error("predict", "-m", model, path, "--header", "--text-column", "2")


def test_a_quote_in_a_plain_cell_is_text(data, records):
    path = data / "csv-conformance/csv-test-data/csv/bad-unescaped-quote.csv"
    assert records(path, "--text-column", "bar")[0]["bar"] == 'This "quotes" must be escaped'


@pytest.mark.parametrize("case", ["no-header", "wrong-header"])
def test_a_header_without_the_column_is_refused(cli, data, model, case):
    path = data / f"csv-conformance/csv-test-data/csv/bad-header-{case}.csv"
    assert '"foo"' in cli.error("predict", "-m", model, path, "--text-column", "foo", status=2)
