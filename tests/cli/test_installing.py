"""What `cmake --install` and CPack give works away from the checkout."""

import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.posix


def run(*argv):
    return subprocess.check_output(argv, text=True)


def test_another_project_links_the_installed_library(cli, root, reviews):
    run("cmake", "--install", cli.path.parent, "--prefix", "first")
    prefix = Path("first").rename("moved").resolve()
    assert run(prefix / "bin/bayesift", "--version") == cli("--version").stdout
    assert not any(str(root) in path.read_text() for path in prefix.rglob("*.cmake"))

    shutil.copytree(root / "examples/cpp", "project")
    run("cmake", "-G", "Ninja", "-S", "project", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "built")
    answers = run("built/classify", reviews, "Great value", "It broke after a week")
    assert answers.split()[::2] == ["positive", "negative"]

    cli("train", reviews, "-o", "model.bsm")
    assert run("built/predict", "model.bsm", "Great value") == "positive\n"
    linked = run("ninja", "-C", "built", "-t", "commands", "predict")
    assert "libbayesift_model" in linked
    assert not any(name in linked for name in ("_io.a", "_report.a", "-larchive", "-lexpat"))


def test_the_debian_package(cli):
    run("cpack", "--config", cli.path.parent / "CPackConfig.cmake", "-B", Path.cwd())
    [package] = Path().glob("bayesift_*.deb")
    assert "libc6" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, "tree")
    assert run("tree/usr/bin/bayesift", "--version") == cli("--version").stdout
    assert Path("tree/usr/share/man/man1/bayesift.1").read_text() == cli("generate", "man").stdout
    assert Path("tree/usr/share/bash-completion/completions/bayesift").is_file()
    assert Path("tree/usr/share/doc/bayesift/licenses/libhwy-dev/copyright").is_file()
    assert not list(Path("tree").rglob("_core*"))
