import doctest
import re
import shutil

import pytest
import rmdp


@pytest.mark.parametrize(
    "page", ["README.md", "docs/functions.md", "docs/python.md", "docs/tutorial.md"]
)
def test_the_examples_run(root, page, tmp_path, monkeypatch):
    shutil.copytree(root / "docs/examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_package_s_docstring_runs():
    assert doctest.testmod(rmdp) == (0, 4)
