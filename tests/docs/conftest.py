import os

import pytest


@pytest.fixture(autouse=True)
def readers_folder(cli, root, tmp_path, monkeypatch):
    """Each test runs in a folder with `examples` and the built command, which is on the path."""
    programs = tmp_path / "build/release"
    programs.mkdir(parents=True)
    (programs / "bayesift").symlink_to(cli.path)
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("BAYESIFT_TOKEN", raising=False)
