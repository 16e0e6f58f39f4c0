import subprocess
import sys

import pytest
import yaml

import mirobust
from mirobust.cli import COMMANDS


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from mirobust.cli import main; main(['--help'], standalone_mode=False); "
        "print(sorted({'numpy', 'pandas', 'pydantic', 'rich', 'yaml'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert all(name in output for name in COMMANDS)
    assert output.endswith("[]\n")


def test_one_version_everywhere(cli, root):
    assert cli("--version").output == f"mirobust, version {mirobust.__version__}\n"
    assert yaml.safe_load((root / "CITATION.cff").read_text())["version"] == mirobust.__version__
    assert f"## {mirobust.__version__}" in (root / "CHANGELOG.md").read_text(encoding="utf-8")


def test_list_shows_options_from_the_signatures(cli):
    assert all(word in cli("list").output for word in ("scaling", "gaussian", "shuffle", "k=3"))
    assert "shuffle" not in cli("list", "estimators").output
    assert "number >= 0 and <= 1  [default: 1.0]" in cli("list", "shuffle").output
    assert "Did you mean 'shuffle'" in cli("list", "shufle").output


def test_init_writes_a_config_that_plans_and_never_overwrites(cli, tmp_path):
    assert cli("init", "mine").exit_code == 0
    assert cli("run", "mine.yaml", "--dry-run").output == "mine: 80 trials, 80 left\n"
    (tmp_path / "mine.yaml").write_text("edited")
    assert cli("init", "mine.yaml").exit_code == 1
    assert (tmp_path / "mine.yaml").read_text() == "edited"


def test_init_copies_a_bundled_study(cli, tmp_path, root):
    cli("init", "mine", "--like", "scaling")
    assert (tmp_path / "mine.yaml").read_bytes() == (root / "configs/scaling.yaml").read_bytes()


@pytest.mark.parametrize("out", ["taken", "taken/below"])
def test_an_impossible_folder_is_refused_before_computing(cli, tmp_path, private_cache, out):
    (tmp_path / "taken").touch()
    result = cli("run", "scaling", "--out", out)
    assert (result.exit_code > 0, "is a file" in result.output) == (True, True)
    assert not list(private_cache.iterdir())
