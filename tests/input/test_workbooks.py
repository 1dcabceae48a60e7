"""Workbooks are read as a spreadsheet shows them, and ours open in one with their text intact."""

import csv
import datetime
import io
import json
import re
import zipfile

import openpyxl
import pytest

from input.spreadsheet import Spreadsheet

TEXTS = [
    "=1+1",
    '=HYPERLINK("http://example.com","red")',
    "@shop thanks",
    "-1",
    "+44 20 7946 0000",
    "'quoted",
    "007",
    "1e5",
    "2024-01-31",
    "TRUE",
    "1234567890123456789",
    "  two  spaces ",
    "two\nlines",
    "a\tb",
    '<b>&amp; "red"</b> ]]>',
    "_x000D_ _x41_ _x005F_ a_x",
    "naïve 很好 مرحبا 😍",
    "bell\x07 escape\x1b",
    "x" * 32_767,
]


@pytest.fixture(scope="session")
def spreadsheet(tmp_path_factory):
    return Spreadsheet(tmp_path_factory.mktemp("spreadsheet"))


@pytest.fixture
def sample(data):
    return lambda name: data / f"inputs/workbooks/{name}.xlsx"


@pytest.fixture
def book(tmp_path):
    """Saves rows as a workbook, after `change` has seen its sheet."""

    def write(rows, change=lambda sheet: None, name="book.xlsx"):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        change(workbook.active)
        workbook.save(tmp_path / name)
        return tmp_path / name

    return write


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def rewritten(path, change):
    """Passes the name and the XML of each part through `change`."""
    with zipfile.ZipFile(path) as old:
        parts = [change(name, old.read(name).decode()) for name in old.namelist()]
    with zipfile.ZipFile(path, "w") as new:
        for name, xml in parts:
            new.writestr(name, xml)
    return path


def values(path):
    return list(openpyxl.load_workbook(path).active.values)


def test_dates_that_count_from_1904(records, sample):
    assert records(sample("dates-1904")) == [{"review": "so good", "day": "2024-01-31"}]


@pytest.mark.parametrize("name", ["part-name-case", "other-main-part"])
def test_parts_are_found_by_their_links(records, sample, name):
    texts = ["AAA", "a\r\nb _x000D_ _x1234_", "so good", "hidden row"]
    assert [row["review"] for row in records(sample(name))] == texts


@pytest.mark.parametrize("target", ["../xl/./Worksheets/sheet%31.xml", r"worksheets\sheet1.xml"])
def test_a_link_may_be_written_in_any_way(records, book, target):
    def change(name, xml):
        return name, xml.replace('Target="/xl/worksheets/sheet1.xml"', f'Target="{target}"')

    assert records(rewritten(book([["review"], ["red"]]), change)) == [{"review": "red"}]


def test_another_office_document_is_named(refusal, book):
    path = rewritten(book([["a"]]), lambda name, xml: (name, xml.replace("<workbook ", "<doc ")))
    assert "not an xlsx workbook" in refusal(path)


def test_escapes(records, sample):
    assert records(sample("escapes"))[0]["review"] == "love 😍 it\x92s \u2028"


def test_number_formats(records, sample):
    day = "2024-01-31"
    assert [row["v"] for row in records(sample("number-formats"))] == [
        *[day] * 4,
        *["00:01:26", "36:00:00", "36:00:00", "25%", "00501", day, day, "1900-01-01", "1900-02-28"],
        *["1.23456789012346e+18", "-5", f"{day} 12:00:00", "1234.5", "1234.5", "12", str(10**15)],
    ]


def test_what_libreoffice_saved_is_read_as_it_shows_it(records, book, spreadsheet):
    shapes = [
        (0.256, "0%"),
        (0.125, "0%"),
        (-0.5, "0.00%"),
        (501, "00000"),
        (1234567, "00000"),
        (123456789, "000-00-0000"),
        (42, '"No. "0000'),
        (1.5, "[hh]:mm:ss"),
        (0.75, "hh:mm:ss"),
        (45322, "yyyy-mm-dd"),
        (45322.5, "yyyy-mm-dd hh:mm:ss"),
        (0.1 + 0.2, "General"),
        (True, "General"),
        ("=2*3", "General"),
        ("=1-1", "General"),
        ('=IF(1>2,"a","")', "General"),
        ('="a"&"b"', "General"),
    ]

    def change(sheet):
        for row, (_, code) in enumerate(shapes, 2):
            sheet.cell(row, 2).number_format = code

    rows = [["review", "v"], *(["naïve 😍 <b>\n_x", value] for value, _ in shapes)]
    (saved,) = spreadsheet.save_as("xlsx", book(rows, change, "shapes.xlsx"))
    assert [list(row.values()) for row in records(saved)] == spreadsheet.shown(saved)[1:]


def test_a_column_of_percentages_is_numeric(cli, train, book, save):
    def change(sheet):
        for cell in sheet["A"]:
            cell.number_format = "0%"

    rows = [["share", "label"], [0.25, "a"], [0.3, "a"], [0.8, "b"], [0.95, "b"]]
    train(save("a.csv", as_csv(rows)), "--kind", "gaussian")
    expected = train.model.read_bytes()
    train(book(rows, change), "--kind", "gaussian")
    assert train.model.read_bytes() == expected


def test_dates_stored_as_text(records, book):
    def change(sheet):
        sheet.parent.iso_dates = True

    moments = [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 1, 31, 13, 5)]
    path = book([["review", "at"], *(["red", moment] for moment in moments)], change)
    assert [row["at"] for row in records(path)] == ["2024-01-31", "2024-01-31 13:05:00"]


@pytest.mark.parametrize(
    "name", ["formula-never-computed", "formula-stored-as-zero", "text-stored-as-formula"]
)
def test_a_formula_that_was_never_computed_is_refused(refusal, sample, name):
    assert re.search('row 2: the formula "=.*" was never computed', refusal(sample(name)))


def test_such_a_workbook_is_read_once_a_spreadsheet_has_saved_it(learnt, sample, spreadsheet):
    (saved,) = spreadsheet.save_as("xlsx", sample("formula-never-computed"))
    classes, counts = learnt(saved)
    assert classes == {"neg": 20, "pos": 20} and "awful,20,0" in counts


def test_such_a_text_is_read_once_it_is_stored_as_one(records, sample, tmp_path):
    workbook = openpyxl.load_workbook(sample("text-stored-as-formula"))
    for cell in workbook.active["A"]:
        cell.data_type = "s"
    workbook.save(tmp_path / "texts.xlsx")
    assert records(tmp_path / "texts.xlsx")[0]["review"] == "=) love it"


def test_formulas_that_are_not_used_or_have_results_do_no_harm(learnt, book):
    rows = [["text", "label", "length"], ["red", "=0", "=LEN(A2)"], ["blue", "=1", "=LEN(A3)"]]

    def change(name, xml):
        return name, re.sub(r"<f>(\d)</f><v ?/?>(</v>)?", r"<f>\1</f><v>\1</v>", xml)

    assert learnt(rewritten(book(rows), change))[0] == {"0": 1, "1": 1}


def test_an_error_for_a_label_is_a_bad_row(learnt, refusal, sample):
    assert "formula's error" in refusal(sample("error-cells"))
    assert learnt(sample("error-cells"), "--skip-bad-rows")[0] == {"neg": 20, "pos": 20}


def test_a_merged_label_belongs_to_all_its_rows(learnt, sample):
    assert learnt(sample("merged-labels"))[0] == {"neg": 5, "pos": 5}


def test_only_merged_cells_are_filled(records, book):
    def change(sheet):
        for cells in ("B2:C4", "A6:A7", "B6:B7"):
            sheet.merge_cells(cells)

    rows = [["review", "p", "q"], ["mergeCell ref='B4:B5'", "x"], [], ["r4"], ["r5"], ["r6", "y"]]
    found = [list(row.values())[1:] for row in records(book([*rows, [], ["r8"]], change))]
    assert [cells for cells in found if cells != ["", ""]] == [["x", ""], ["x", ""], ["y", ""]]
    assert len(found) <= 7


def test_our_workbook_opens_with_its_text_intact(cli, model, records, save, spreadsheet, tmp_path):
    path, out = save("in.csv", as_csv([["review"], *zip(TEXTS)])), tmp_path / "ours.xlsx"
    assert "apostrophe" not in cli("predict", "-m", model, path, "-o", out).stderr
    header, *rows = spreadsheet.shown(out)
    assert header == ["review", "prediction", "confidence"]
    assert [row[0] for row in rows] == TEXTS
    (saved,) = spreadsheet.save_as("xlsx", out)
    assert [row["review"] for row in records(out)] == TEXTS
    assert [row["review"] for row in records(saved)] == TEXTS
    sheet = openpyxl.load_workbook(out).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet[2]] == ["=1+1", "a", 0.5]


def test_every_character_comes_back(cli, model, records, save, tmp_path):
    texts = ["red" + "".join(map(chr, range(0x100))), "_x0041\x01 \ufffe\uffff\r\n\r"]
    path = save("in.jsonl", "".join(json.dumps({"review": text}) + "\n" for text in texts))
    cli("predict", "-m", model, path, "-o", tmp_path / "out.xlsx")
    assert [row["review"] for row in records(tmp_path / "out.xlsx")] == texts


def test_numbers_and_dates_stay_what_they_were(cli, model, book, save, tmp_path):
    moment = datetime.datetime(2024, 1, 31, 13, 5)
    row = ("red", 5, -1.25, "5", datetime.datetime(2024, 1, 31), moment, None, "end")
    out = tmp_path / "out.xlsx"
    cli("predict", "-m", model, book([["review", *"cdefghi"], row]), "-o", out)
    assert values(out)[1] == (*row, "a", 0.6)
    path = save("a.jsonl", '{"review":"red","n":1.5,"s":"1.5","id":1234567890123456789}')
    cli("predict", "-m", model, path, "-o", out, "--top", 1)
    assert values(out)[1] == ("red", 1.5, "1.5", "1234567890123456789", "a", 0.6, "a", 0.6)


def test_many_rows_give_the_same_workbook_on_any_threads(cli, model, records, save, tmp_path):
    texts = [f"red {number}" for number in range(30_000)]
    path, one, three = save("in.txt", "\n".join(texts)), tmp_path / "1.xlsx", tmp_path / "3.xlsx"
    cli("predict", "-m", model, path, "-o", one, "--threads", 1)
    cli("predict", "-m", model, path, "-o", three, "--threads", 3)
    assert one.read_bytes() == three.read_bytes()
    assert [row["text"] for row in records(one)] == texts


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("review\nred\n" + "😍" * 16_384, "cell A3 would have 32,768 characters"),
        ("review\n" + "a\n" * 1_048_576, "a sheet holds 1,048,576 rows"),
        (
            as_csv([["review", *(f"c{n}" for n in range(16_382))], ["red", *[1] * 16_382]]),
            "a sheet holds 16,384 columns",
        ),
    ],
    ids=["cell", "rows", "columns"],
)
def test_what_a_sheet_cannot_hold_is_refused(cli, model, save, content, problem):
    path, out = save("in.csv", content), save("out.xlsx", "old")
    error = cli.error("predict", "-m", model, path, "-o", out)
    assert problem in error and ".csv" in error
    assert out.read_text() == "old"
    cli("predict", "-m", model, path, "-o", out.with_suffix(".csv"))
    assert len(out.with_suffix(".csv").read_text().splitlines()) == len(content.splitlines())
