"""Holds the manual and the Python signatures to what the code does."""

import doctest
import inspect
import json
import operator
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import textmill as tm
from textmill import _core

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEFAULTS = {name: json.loads(keywords) for name, keywords in _core.defaults()}


def as_json(options):
    """Tells 1 from 1.0, which mean different things."""
    return json.dumps(options, sort_keys=True)


@pytest.mark.parametrize("name", DEFAULTS)
def test_signatures_have_the_librarys_options(name):
    functions = [operator.attrgetter(name)(tm)] + [tm.GloVe] * (name == "Word2Vec")
    parameters = [item for it in functions for item in inspect.signature(it).parameters.items()]
    extra = {
        "self",
        "path",
        "docs",
        "tokenizer",
        "threads",
        "memory",
        "preset",
        "initial",
        "batch_size",
    }
    extra = (extra | {"positive", "negative", "query", "vectors", "model", "labels"}) - DEFAULTS[
        name
    ].keys()
    defaults = {key: it.default for key, it in parameters if key not in extra}
    assert as_json(defaults) == as_json(DEFAULTS[name])


@pytest.mark.parametrize("name", DEFAULTS)
def test_the_reference_has_the_librarys_options(name):
    sections = (ROOT / "docs/reference.md").read_text("utf-8").split("\n### ")[1:]
    text = "".join(it for it in sections if f"`{name}`" in it.splitlines()[0])
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", text, re.MULTILINE)
    assert as_json({key: json.loads(value) for key, value in rows}) == as_json(DEFAULTS[name])


def run_doctest(text, name):
    test = doctest.DocTestParser().get_doctest(text, dict(vars(tm)), name, name, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize(
    "name", [it for it in tm.__all__ if ">>>" in (getattr(tm, it).__doc__ or "")]
)
def test_docstring_examples(name):
    run_doctest(getattr(tm, name).__doc__, name)


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [it for it in PAGES if re.search("```(python|console)", it.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_manual_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text = page.read_text("utf-8")
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            shell = ["bash", "-o", "pipefail", "-c", line]
            assert subprocess.check_output(shell, encoding="utf-8") == expected, line
    examples = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    (run_with_torch if page.stem == "pytorch" else run_doctest)(examples, page.name)


def run_with_torch(text, name):
    """PyPI's PyTorch brings gigabytes for GPUs, so it may live in another interpreter."""
    if "TORCH_PYTHON" not in os.environ:
        pytest.importorskip("torch", reason="TORCH_PYTHON names no Python that has PyTorch")
    Path(name).write_text(text, "utf-8")
    Path("textmill").symlink_to(Path(tm.__file__).parent)
    subprocess.run(
        [os.environ.get("TORCH_PYTHON", sys.executable), "-m", "doctest", name], check=True
    )
