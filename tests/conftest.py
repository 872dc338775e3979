import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from lsopt_cli.main import main

ROOT = Path(__file__).parent.parent
# Kernels are keyed by their source, so one cache serves all tests and later runs, apart from the user's.
os.environ.setdefault("LSOPT_CACHE", str(ROOT / ".pytest_cache" / "kernels"))


@pytest.fixture
def public_data():
    if not os.environ.get("LSOPT_DATA"):
        pytest.skip("LSOPT_DATA names no folder of public instance files")
    return Path(os.environ["LSOPT_DATA"])


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command line in an empty folder. With --json, return what it printed."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments])
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments and code == 0 else result

    return invoke
