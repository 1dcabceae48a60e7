"""The same rows in any format, dialect, encoding and packing give the same counts."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import tarfile
import zipfile
from xml.sax.saxutils import escape

import pytest

ROWS = [
    ('A really good film, "superb" in fact', "pos"),
    ("dull; far too long and naïve", "neg"),
    ("good acting and a good plot", "pos"),
    ("not good at all, sadly", "neg"),
]
HEADER = [("text", "label")]
OBJECTS = [{"id": n, "text": text, "label": label} for n, (text, label) in enumerate(ROWS)]


def table(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **({"lineterminator": "\n"} | dialect)).writerows(rows)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
    return out.getvalue()


def workbook(**sheets):
    """A cell is a string, or the XML of one. Style 1 is a date."""

    def cell(value):
        return (
            value
            if value.startswith("<c")
            else (f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>')
        )

    links = "".join(f'<Link Id="{name}" Type="/worksheet" Target="{name}"/>' for name in sheets)
    names = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    parts = {
        "xl/_rels/workbook.xml.rels": f'<All>{links}<Link Type="/styles" Target="styles"/></All>',
        "xl/workbook.xml": f"<workbook>{names}</workbook>",
        "xl/styles": '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>',
    }
    for name, rows in sheets.items():
        body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{name}"] = f"<sheetData>{body}</sheetData>"
    return zipped(parts)


CSV = table(HEADER + ROWS)
FOLDER = {f"{label}/{n}.txt": text for n, (text, label) in enumerate(ROWS)}
FORMS = {
    "semicolons.csv": table(HEADER + ROWS, delimiter=";"),
    "tabs.txt": table(HEADER + ROWS, delimiter="\t"),
    "no-header.csv": table(ROWS),
    "label-first.csv": table([row[::-1] for row in ROWS]),
    "unusual-names.csv": table([("Gesagtes", "Urteil"), *ROWS]),
    "capitals.CSV": table([(" TEXT ", "Label"), *ROWS]),
    "crlf.csv": table(HEADER + ROWS, lineterminator="\r\n"),
    "cr.csv": table(HEADER + ROWS, lineterminator="\r"),
    "no-last-line-end.csv": CSV.rstrip(),
    "all-quoted.csv": table(HEADER + ROWS, quoting=csv.QUOTE_ALL),
    "backslashes.tsv": table(
        HEADER + ROWS, delimiter="\t", quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"
    ),
    "unquoted.tsv": "".join(f"{label}\t{text}\n" for text, label in ROWS),
    "single-quotes.csv": table(HEADER + ROWS, quotechar="'"),
    "spaces.csv": "label, text\n" + "".join(f"{label}, {table([[text]])}" for text, label in ROWS),
    "sep-line.csv": "sep=|\r\n" + table(HEADER + ROWS, delimiter="|"),
    "empty-rows.csv": "\n" + table([*HEADER, ROWS[0], (), ("", ""), *ROWS[1:]]) + "  \n\n",
    "title.csv": "Film reviews\nExported by,the shop\n\n" + CSV,
    "grouped-names.csv": table([("Details", "Values"), ("Review", "Liked"), *ROWS]),
    "empty-columns.csv": table([(*row, "", "") for row in HEADER + ROWS]),
    "joined.csv": table(HEADER + ROWS[:2] + HEADER + ROWS[2:]),
    "spaced-labels.csv": table(HEADER + [(text, f" {label}\u00a0") for text, label in ROWS]),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.csv": CSV.encode("utf-16"),
    "utf-32.csv": CSV.encode("utf-32"),
    "lines.jsonl": "".join(json.dumps(each) + "\r\n\n" for each in OBJECTS),
    "lines-without-ending": "\n".join(json.dumps(each) for each in OBJECTS),
    "indented-values.json": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "array.json": json.dumps(OBJECTS, indent=2),
    "pairs.json": json.dumps(ROWS),
    "under-key.json": json.dumps({"name": "films", "tags": ["a"], "set": {"items": OBJECTS}}),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "fasttext-inside.txt": "".join(
        text.replace(" ", f" __label__{label} ", 1) + "\n" for text, label in ROWS
    ),
    "book.xlsx": workbook(Notes=[["About the data"]], Data=[["Films"], [], *HEADER, *ROWS]),
    "table.csv.gz": gzip.compress(CSV[:30].encode()) + gzip.compress(CSV[30:].encode()),
    "table.xz": lzma.compress(CSV.encode()),
    "table.bz2": bz2.compress(CSV.encode()),
    "table.zip": zipped({"README.md": "About", "__MACOSX/._é.csv": "", "é.csv": CSV}),
    "array.json.gz": gzip.compress(json.dumps(OBJECTS).encode()),
    "book.xlsx.gz": gzip.compress(workbook(Data=HEADER + ROWS)),
    "folder.zip": zipped({f"films/{name}": text for name, text in FOLDER.items()}),
    "folder.tar.gz": tarred(FOLDER),
}


@pytest.fixture
def clean(learnt, save):
    expected = learnt(save("clean.csv", CSV))
    assert expected[0] == {"neg": 2, "pos": 2} and "naïve" in expected[1]
    return expected


@pytest.mark.parametrize("name", FORMS)
def test_any_form_gives_the_same_counts(learnt, save, clean, name):
    assert learnt(save(name, FORMS[name])) == clean
    assert learnt("-", stdin=FORMS[name]) == clean


def test_zstd(learnt, save, clean):
    content = CSV.encode()
    # One frame of one block that is stored as it is.
    frame = b"\x28\xb5\x2f\xfd\x20" + bytes([len(content)])
    block = (len(content) << 3 | 1).to_bytes(3, "little")
    assert learnt(save("table.zst", frame + block + content)) == clean


def test_options_name_what_is_not_guessed(learnt, refusal, save, clean):
    latin = save("latin.csv", CSV.encode("cp1252"))
    assert "line 3: byte 0xEF is not UTF-8" in refusal(latin)
    assert learnt(latin, "--encoding", "windows-1252") == clean
    assert "line 3: some bytes are not valid ascii" in refusal(latin, "--encoding", "ascii")
    assert "--encoding" in refusal(latin, "--encoding", "klingon", status=2)
    wide = save("wide.csv", CSV.encode("utf-16-le"))
    assert "--encoding utf-16le" in refusal(wide)
    assert learnt(wide, "--encoding", "utf-16le") == clean
    colons = save("colons.txt", "".join(f"{label}::{text}\n" for text, label in ROWS))
    assert "--delimiter" in refusal(colons)
    assert learnt(colons, "--delimiter", "::") == clean


def test_a_folder_of_classes(learnt, train, records, refusal, save, clean, tmp_path):
    for name, text in (FOLDER | {"README": "About", "pos/.DS_Store": "\0"}).items():
        save(f"set/train/{name}", text)
    assert learnt(tmp_path / "set/train") == clean
    assert "README" in train(tmp_path / "set/train").stderr
    assert [row["file"] for row in records(tmp_path / "set/train/neg")] == ["1.txt", "3.txt"]
    for name, text in FOLDER.items():
        save(f"set/test/{name}", text)
    assert "classes are unclear" in refusal(tmp_path / "set")
    save("set/test/neg/9.txt", b"caf\xe9")
    assert "neg/9.txt: byte 0xE9" in refusal(tmp_path / "set/test")


def test_many_files_of_different_formats(learnt, save, clean):
    files = [save(f"{n}.csv", table(HEADER)) for n in range(12)]
    files.insert(0, save("first.tsv", table([("label", "text"), ROWS[0][::-1]], delimiter="\t")))
    files.append(save("rest.json", json.dumps(OBJECTS[1:])))
    assert learnt(*files) == clean


@pytest.mark.parametrize(
    ("name", "content", "part"),
    [
        ("a.xlsx", workbook(Old=HEADER + ROWS[::2], New=HEADER + ROWS), "New"),
        ("a.zip", zipped({"x/old.csv": CSV[:40], "x/new.csv": CSV}), "new.csv"),
        ("a.json", json.dumps({"old": OBJECTS[:1], "new": OBJECTS}), "new"),
    ],
    ids=["workbook", "archive", "json"],
)
def test_one_of_several_tables_must_be_named(learnt, refusal, save, clean, name, content, part):
    error = refusal(save(name, content))
    assert "--sheet" in error and part in error
    assert learnt(save(name, content), "--sheet", part) == clean


def test_a_workbook_gives_cells_as_it_shows_them(records, save):
    cells = ["a_x000D_b", "<c><v>1.0</v></c>", "<c><v>0.30000000000000004</v></c>"]
    cells += ['<c t="b"><v>1</v></c>', '<c r="F2" s="1"><v>45322</v></c>']
    path = save("a.xlsx", workbook(Data=[["review", *"bcdef"], cells]))
    assert list(records(path)[0].values()) == ["a\rb", "1", "0.3", "TRUE", "", "2024-01-31"]


@pytest.mark.parametrize(
    "name", ["table.csv.gz", "table.xz", "table.zip", "book.xlsx", "array.json"]
)
def test_a_file_that_is_cut_short_is_refused(refusal, save, name):
    assert name in refusal(save(name, FORMS[name][: -2 if name == "array.json" else -30]))


def test_a_zip_that_declares_too_much_is_refused_unread(refusal, save):
    assert "a.zip: it expands past" in refusal(
        save("a.zip", zipped({"a.csv": "a,b\n" * 30_000_000}))
    )


def test_gzip_with_a_wrong_checksum_is_refused(refusal, save):
    damaged = gzip.compress(CSV.encode(), compresslevel=0).replace(b"good", b"gold")
    assert "damaged" in refusal(save("a.csv.gz", damaged))


@pytest.mark.parametrize(
    ("late", "text"),
    [
        ('"never closed\tb\n', '"never closed'),
        ('"Hi" she said\tb\n', '"Hi" she said'),
        ('"two\nlines"\tb\n', "two\nlines"),
        ('"a \\"b\\"\tc"\tb\n', 'a "b"\tc'),
    ],
)
def test_the_first_quote_may_come_late(records, save, late, text):
    filler = "plain words here\ta\n" * 20_000
    rows = records(save("late.tsv", f"review\tlabel\n{filler}{late}{filler}"))
    assert len(rows) == 40_001
    assert rows[20_000] == {"review": text, "label": "b"}


def test_lists_of_labels_turn_multi_label_on(learnt, save):
    lines = save("a.txt", "__label__x __label__y one\n__label__x two\n")
    lists = save("a.jsonl", '{"text":"one","tags":["x","y"]}\n{"text":"two","tags":["x"]}\n')
    assert learnt(lines)[0] == learnt(lists)[0] == {"x": 2, "y": 1}


def test_json_labels_are_strings(learnt, save):
    path = save(
        "a.json", json.dumps([{"text": "t", "label": x} for x in (1, 1.0, "1", True, "None")])
    )
    assert learnt(path)[0] == {"1": 3, "true": 1, "None": 1}


def test_a_pipe_is_answered_line_by_line(cli, model):
    command = cli.argv("predict", "-m", model, "--format", "jsonl")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as process:
        for line, label in ("red, red", "a"), ('"blue', "b"), ("", None):
            print(line, file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert (answer["text"], answer["prediction"]) == (line, label)
        process.stdin.buffer.write(b"\xff\n")
        process.stdin.flush()
        assert process.wait(timeout=60) == 1


def test_a_pipe_is_a_table_if_it_names_the_column(records):
    assert records(stdin="id,review\n7,red\n") == [{"id": "7", "review": "red"}]
    assert records(stdin='{"review": "red"}\n') == [{"review": "red"}]
    assert records(stdin="a,b\nc,d\n") == [{"text": "a,b"}, {"text": "c,d"}]
    assert records("--text-column", "2", stdin="a,b\n") == [{"column1": "a", "column2": "b"}]


def test_a_text_file_is_lines(records, save):
    lines = ["Well, it is red", "", '"Blue, I think', "Red, as ever"]
    assert [row["text"] for row in records(save("a.txt", "\r\n".join(lines)))] == lines
