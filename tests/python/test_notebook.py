import shutil

import nbformat
from nbclient import NotebookClient

from bayesift import TextClassifier


def test_the_notebook_goes_from_a_csv_to_a_report(root, reviews, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root / "python"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shutil.copy(reviews, tmp_path)
    notebook = nbformat.read(root / "examples/quickstart.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    drawings = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum('class="bayesift' in drawing for drawing in drawings) == 3
    assert "negative" in (tmp_path / "report.html").read_text()
    assert TextClassifier.load(tmp_path / "reviews.bsm").predict(["a lemon"]) == ["negative"]
