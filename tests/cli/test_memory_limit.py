"""--max-memory spills to private files that leave no trace, and changes no byte of a model."""

import os
import random
import resource
import stat
import subprocess
from pathlib import Path

import pytest

VERBS = [
    "train {data} -o out",
    "train {data} --kind multinomial -o out",
    "update -m {model} {data} -o out",
    "forget -m {model} {part} -o out",
    "merge {model} {model} -o out",
    "evaluate {data} --json",
    "audit {data} --json",
]


@pytest.fixture(scope="module")
def inputs(make_inputs):
    """Several batches of text, with new words to the end."""
    draw = random.Random(0)
    lines = [
        f"{draw.choice('abc')},{' '.join(f'w{int(draw.paretovariate(0.3))}' for _ in range(40))}\n"
        for _ in range(6000)
    ]
    return make_inputs(lines, part=3000)


@pytest.fixture
def spills(tmp_path, monkeypatch):
    folder = tmp_path / "spills"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.posix
def test_the_result_is_the_same(cli, inputs, spills, verb):
    arguments = [word.format(**inputs) for word in verb.split()]

    def result(*options):
        printed = cli(*arguments, *options).stdout
        return Path("out").read_bytes() if "out" in arguments else printed

    expected = result()
    assert result("--max-memory", "200KB") == expected
    assert result("--max-memory", "200KB", "--threads", "3") == expected
    assert list(spills.iterdir()) == []

    spills.rmdir()
    assert result() == expected
    assert "TMPDIR" in cli.error(*arguments, "--max-memory", "200KB")


@pytest.mark.posix
def test_spills_are_private_and_gone_after_a_kill(cli, inputs, spills):
    argv = cli.argv("train", "-", "-o", "out", "--max-memory", "200KB", "--quiet")
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as process:
        modes = []
        header, rows = inputs["data"].read_bytes().split(b"\n", 1)
        process.stdin.write(header + b"\n")
        for _ in range(50):
            process.stdin.write(rows)
            modes = modes_of_open_files(process.pid, spills)
            if modes:
                break
        process.kill()
    assert set(modes) == {0o600}
    assert list(Path().rglob("*")) == [Path("spills")]


def modes_of_open_files(process, folder):
    modes = []
    for link in Path(f"/proc/{process}/fd").iterdir():
        try:
            file = os.open(link, os.O_PATH)
        except FileNotFoundError:  # It was closed meanwhile.
            continue
        if Path(f"/proc/self/fd/{file}").readlink().parent == folder:
            modes.append(stat.S_IMODE(os.fstat(file).st_mode))
        os.close(file)
    return modes


@pytest.mark.posix
def test_no_room_to_spill_leaves_the_old_model(cli, inputs, spills):
    Path("out").write_bytes(inputs["model"].read_bytes())
    message = cli.error(
        *("update", "-m", "out", inputs["data"], "--max-memory", "200KB"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert message.startswith(f"bayesift: {spills}: cannot write it")
    assert Path("out").read_bytes() == inputs["model"].read_bytes()


def test_a_size_that_is_none(cli, inputs):
    message = cli.error("train", inputs["data"], "-o", "out", "--max-memory", "lots", status=2)
    assert "--max-memory takes a size" in message
