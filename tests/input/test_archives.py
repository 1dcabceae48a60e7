"""An archive gives the rows that its unpacked folder would, or is refused."""

import bz2
import gzip
import io
import lzma
import subprocess
import tarfile
import zipfile

import pytest

TEXTS = {f"{label}/{n}.txt": f"{label} words {n}" for label in ("pos", "neg") for n in range(3)}
CLASSES = {"neg": 3, "pos": 3}
CSV = b"text,label\nso good,pos\nso bad,neg\n"


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(entries):
    """An entry's content is a text, or the type and the target of a link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in entries:
            entry = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (entry.type, entry.linkname), content = content, ""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("legacy-class-name.zip", {"négatif": 10, "positif": 10}),
        ("legacy-folder-name.zip", {"neg": 10, "pos": 10}),
        ("links.tar", {"neg": 15, "pos": 15}),
    ],
)
def test_archives_as_tools_make_them(learnt, data, name, classes):
    assert learnt(data / "inputs/archives" / name)[0] == classes


def test_east_asian_names_in_a_zip_follow_the_encoding(learnt, save):
    content = zipped({"AAAA/1.txt": "好".encode("gbk"), "BBBB/1.txt": "差".encode("gbk")})
    content = content.replace(b"AAAA", "好评".encode("gbk")).replace(b"BBBB", "差评".encode("gbk"))
    assert learnt(save("a.zip", content), "--encoding", "gbk")[0] == {"好评": 1, "差评": 1}


def test_a_wrapping_folder_whose_name_is_not_utf8(learnt, save):
    entries = [(f"Donn\udce9es/{name}", text) for name, text in TEXTS.items()]
    assert learnt(save("a.tar", tarred(entries)))[0] == CLASSES


def test_links_and_replaced_entries_are_as_if_unpacked(learnt, save, tmp_path):
    entries = [
        ("neg/early", (tarfile.SYMTYPE, "chain")),
        *TEXTS.items(),
        ("pos/hard", (tarfile.LNKTYPE, "pos/0.txt")),
        ("neg/chain", (tarfile.SYMTYPE, "../pos/./1.txt")),
        ("neg/2.txt", "written again"),
    ]
    path = save("a.tar", tarred(entries))
    with tarfile.open(path) as archive:
        archive.extraction_filter = lambda entry, _: entry
        archive.extractall(tmp_path / "folder")
    assert learnt(path) == learnt(tmp_path / "folder")
    assert learnt(path)[0] == {"neg": 5, "pos": 4}


@pytest.mark.parametrize("target", ["/elsewhere", "link"])
def test_a_link_that_leads_nowhere_is_a_bad_row(learnt, refusal, save, target):
    path = save("a.tar", tarred([*TEXTS.items(), ("pos/link", (tarfile.SYMTYPE, target))]))
    assert "pos/link: it is a link to no file" in refusal(path)
    assert learnt(path, "--skip-bad-rows")[0] == CLASSES


def test_tar_h_packs_what_a_link_leads_to(learnt, save, tmp_path):
    for name, text in TEXTS.items():
        save(f"set/{name}", text)
    (tmp_path / "set/pos/link").symlink_to(save("elsewhere", "good"))
    subprocess.run(["tar", "-chf", "a.tar", "set"], cwd=tmp_path, check=True)
    assert learnt(tmp_path / "a.tar")[0] == {"neg": 3, "pos": 4}


def test_links_count_as_expansion(refusal, save):
    links = [(f"neg/{n}", (tarfile.LNKTYPE, "pos/0")) for n in range(300)]
    content = gzip.compress(tarred([("pos/0", " " * 2**20), *links]))
    assert "expands past" in refusal(save("a.tgz", content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_tar_that_is_cut_anywhere_is_refused(learnt, refusal, save, pack):
    whole = tarred(TEXTS.items())
    for size in (4096, 4096 + 100, 4096 + 512, 6144):
        assert "cut short" in refusal(save("a.tar", pack(whole[:size])))
    assert learnt(save("a.tar", pack(whole[: 6144 + 512])))[0] == CLASSES


def test_tar_files_that_were_joined(learnt, save):
    entries = list(TEXTS.items())
    assert learnt(save("a.tar", tarred(entries[:4]) + tarred(entries[4:])))[0] == CLASSES


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_every_stream_is_read_or_the_file_is_refused(learnt, refusal, save, pack):
    first, second = pack(CSV), pack(b"fine,pos\n")
    assert learnt(save("a", first + second))[0] == {"neg": 1, "pos": 2}
    assert learnt(save("a", first + second + bytes(70_000)))[0] == {"neg": 1, "pos": 2}
    for damaged in (b"X" + second[1:], second[:5], bytes(70_000) + b"X"):
        assert "damaged" in refusal(save("a", first + damaged))


@pytest.mark.parametrize("folder", ["", "set/"])
@pytest.mark.parametrize("extra", ["meta.json", "set/meta.json", "set/sizes.csv"])
def test_a_small_table_beside_folders_of_texts(train, learnt, save, folder, extra):
    name = extra if folder else extra.removeprefix("set/")
    content = '[{"text": "about", "label": "x"}]' * 9 if "meta" in extra else CSV
    path = save(
        "a.zip", zipped({folder + file: text for file, text in TEXTS.items()} | {name: content})
    )
    assert learnt(path)[0] == CLASSES
    assert name in train(path).stderr


def test_a_large_table_beside_them_must_be_named(learnt, refusal, save):
    path = save("a.zip", zipped(TEXTS | {"all.csv": CSV + b"fine,pos\n" * 50}))
    assert "--sheet" in refusal(path)
    assert learnt(path, "--sheet", "all.csv")[0] == {"neg": 1, "pos": 51}


def test_a_table_beside_a_few_notes_is_the_data(learnt, save):
    files = {"data.csv": CSV, "docs/a.txt": "x" * 99, "src/b.txt": "y", "img/1.png": ""}
    assert learnt(save("a.zip", zipped(files)))[0] == {"neg": 1, "pos": 1}
