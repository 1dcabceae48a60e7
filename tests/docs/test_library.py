"""The C++ of docs/library.md is taken from files that other tests compile and run."""

import re

SOURCES = ["tests/unit/model/model_test.cpp", "examples/cpp/classify.cpp"]


def test_each_example_is_compiled_code(root):
    page = (root / "docs/library.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```cpp\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    for block, source in zip(blocks, SOURCES, strict=True):
        code = (root / source).read_text(encoding="utf-8")
        assert " ".join(block.split()) in " ".join(code.split())
