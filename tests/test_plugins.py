import os
import sys

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("restore_methods")

PLUGIN = """\
import mirobust

@mirobust.register("mine")
def mine(x, y, *, bonus: float = 0.0):
    "A constant."
    from tools.numbers import VALUE
    x[:] = 0
    return VALUE + bonus
"""
CONFIG = """\
repeats: 2
sweep: {method: {mine: {kind: mine, bonus: 1e1}, ksg: ksg}}
source: {kind: gaussian, n: 100, rho: 0.9}
estimator: $method
"""
RUN = ["run", "c.yaml", "--plugin", "code/mine.py", "--jobs", 1]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    (tmp_path / "code/tools").mkdir(parents=True)
    (tmp_path / "code/mine.py").write_text(PLUGIN)
    (tmp_path / "code/tools/numbers.py").write_text("VALUE = 1")
    (tmp_path / "c.yaml").write_text(CONFIG)


def estimates():
    return pd.read_csv("results/c/trials.csv")["estimate"].tolist()


def test_a_plugin_runs_beside_the_built_in_estimators(cli):
    assert cli(*RUN).exit_code == 0
    assert estimates()[:2] == [11, 11]
    assert min(estimates()[2:]) > 0.5  # The plug-in zeroed its x, and ksg shares that sample.
    assert "A constant." in cli("list", "mine", "--plugin", "code/mine.py").output


def test_a_config_alone_runs_no_code(cli):
    result = cli("run", "c.yaml")
    assert (result.exit_code, "unknown estimator 'mine'" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("file", "old", "new"), [("mine.py", "VALUE +", "VALUE + 1 +"), ("tools/numbers.py", "1", "2")]
)
def test_an_edit_recomputes_only_the_plugins_trials(cli, tmp_path, file, old, new):
    cli(*RUN)
    assert "0 computed and 4 reused" in cli(*RUN).output
    path = tmp_path / "code" / file
    path.write_text(path.read_text().replace(old, new))
    assert "2 computed and 2 reused" in cli(*RUN).output
    assert estimates()[:2] == [12, 12]


def test_a_change_in_an_imported_package_recomputes(cli, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "code/tools").rename(tmp_path / "site/tools")
    monkeypatch.syspath_prepend(tmp_path / "site")
    for name in ("tools", "tools.numbers"):
        sys.modules.pop(name, None)
    cli(*RUN)
    assert "0 left" in cli(*RUN, "--dry-run").output
    os.utime(tmp_path / "site/tools/numbers.py", (0, 0))
    assert "2 left" in cli(*RUN, "--dry-run").output


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "registers no estimator"),
        ("x = 1\n1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("x = 1\ndef f(:", "line 2"),
        ("import absent_module", "line 1: ModuleNotFoundError"),
        (PLUGIN.replace('"mine"', '"ksg"'), "line 3: 'ksg' is a built-in method"),
        (PLUGIN.replace("bonus: float", "bonus: bool"), "line 2: estimator mine, bonus: should be"),
        (PLUGIN.replace("VALUE + bonus", "float('nan')"), "2 of 4 trials failed"),
    ],
)
def test_a_broken_plugin_gets_a_message(cli, tmp_path, source, message):
    (tmp_path / "code/mine.py").write_text(source)
    result = cli(*RUN)
    assert result.exit_code == 1
    assert message in result.output
