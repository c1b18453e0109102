import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("TEXTMILL_DATA")
    if not folder:
        pytest.skip("TEXTMILL_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def reviews(data):
    lines = (data / "labelled/imdb-train.tsv").read_bytes().decode().split("\n")[:-1]
    return [line.split("\t")[1] for line in lines]


@pytest.fixture
def command(tmp_path):
    """Runs the package's command in a fresh folder, and returns what it printed."""

    def run(*words):
        done = subprocess.run(
            [sys.executable, "-m", "textmill", *map(str, words)], cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["TEXTMILL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
