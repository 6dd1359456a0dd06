"""Fixtures for the tests that drive the built command."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


class Hostcore:
    """Runs the command: `hostcore("tiling", "add", ...)` returns a CompletedProcess with text."""

    def __init__(self, build):
        self.root = ROOT
        self.build = build
        self.path = build / "bin" / "hostcore"

    def __call__(self, *arguments, env=None, **options):
        """`env` adds to the environment; other keywords go to subprocess.run."""
        defaults = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "timeout": 600,
        }
        return subprocess.run(
            [str(self.path), *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            check=options.pop("check", False),
            **defaults | options,
        )

    def succeeds(self, *arguments, **options):
        """Asserts exit status 0, and returns standard output."""
        result = self(*arguments, **options)
        assert result.returncode == 0, f"{result.stdout}{result.stderr}"
        return result.stdout

    def refuses(self, *arguments, **options):
        """Asserts exit status 2 with one line of error, and returns that line."""
        result = self(*arguments, **options)
        assert result.returncode == 2, f"{result.stdout}{result.stderr}"
        assert result.stderr.startswith("hostcore: error: ")
        assert result.stderr.count("\n") == 1, result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def hostcore(tmp_path_factory):
    """The command in HOSTCORE_BUILD (build/release by default), with an empty cache."""
    command = Hostcore(ROOT / os.environ.get("HOSTCORE_BUILD", "build/release"))
    if not command.path.is_file():
        pytest.fail(
            f"{command.path} does not exist; build it, or set HOSTCORE_BUILD", pytrace=False
        )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOSTCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield command


@pytest.fixture
def compare(hostcore, tmp_path):
    """Saves two arrays as a.npy and e.npy, and returns the JSON of `hostcore compare` on them."""

    def run(actual, expected, *options):
        np.save(tmp_path / "a.npy", actual)
        np.save(tmp_path / "e.npy", expected)
        result = hostcore("compare", tmp_path / "a.npy", tmp_path / "e.npy", "--json", *options)
        assert result.returncode in (0, 1), result.stderr
        report = json.loads(result.stdout)
        assert report["passed"] == (result.returncode == 0)
        return report

    return run
