"""An encoding's name means what it does to Windows and Python, and never garbles UTF-8."""

import codecs

import pytest


def lines_of(records, path, encoding):
    rows = records(path, "--encoding", encoding, "--input-format", "lines")
    return [row["text"] for row in rows]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        *((name, name) for name in ("cp949", "949", "uhc", "cp936", "cp874", "cp1250", "cp1251")),
        *((name, name) for name in ("cp1252", "latin_1", "koi8_r", "cp866", "mac_roman")),
        ("euc-kr", "cp949"),
        ("gb2312", "gbk"),
    ],
)
def test_every_character_is_read_as_python_reads_it(records, save, name, codec):
    text = "".join(map(chr, range(0x21, 0xD7A4))).replace("\x7f", "")
    text = text.encode(codec, "ignore").decode(codec)
    assert lines_of(records, save("a.txt", text.encode(codec)), name) == [text]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("utf-8-sig", "utf-8-sig"),
        ("utf_8_sig", "utf-8"),
        ("cp65001", "utf-8"),
        ("utf-16", "utf-16-le"),
        ("utf-16", "utf-16"),
        ("cp932", "cp932"),
        ("cp950", "cp950"),
        ("windows-1252", "utf-8-sig"),
        ("gbk", "utf-16"),
    ],
)
def test_other_names_and_the_mark_that_wins(records, save, name, codec):
    assert lines_of(records, save("a.txt", "日本\nred".encode(codec)), name) == ["日本", "red"]


def test_a_mark_wins_over_a_short_line(records, save):
    assert lines_of(records, save("a.txt", codecs.BOM_UTF8 + "α".encode()), "cp1252") == ["α"]


def test_following_our_advice_for_a_mixed_folder_gives_the_right_words(learnt, refusal, data, save):
    folder = data / "inputs/mixed-encodings/notes"
    assert "--encoding windows-1252" in refusal(folder)
    for path in folder.glob("*/*"):
        try:
            text = path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            text = path.read_bytes().decode("cp1252")
        copy = save(f"copy/{path.parent.name}/{path.name}", text)
    assert learnt(folder, "--encoding", "windows-1252") == learnt(copy.parent.parent)


@pytest.mark.parametrize(
    ("codec", "old", "new"),
    [
        ("cp1252", ["café", "CAFÉ’S", "“so” à"], ["café", "à la", "it’s", "😍", "żółć"]),
        ("cp1251", ["хорошо", "Рё и"], ["хорошо", "да"]),
        ("gbk", ["女", "学校", "模式", "A楼", "很好"], ["很好", "café"]),
    ],
)
def test_lines_of_utf8_among_others_stay_as_they_are(records, save, codec, old, new):
    lines = [line.encode(codec) for line in old] + [line.encode() for line in new]
    path = save("a.txt", b"\r\n".join(lines * 8000))
    assert lines_of(records, path, codec) == (old + new) * 8000
