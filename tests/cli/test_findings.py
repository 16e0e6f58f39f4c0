"""The files that audit and features write, and the report made of them."""

import json
import re
from shutil import copytree

import pandas as pd
import pytest

HOSTILE = ["=1+1", "$\\frac{a_$", "<script>alert(1)</script>"]
QUICK = ["--method", "ksg", "--jobs", "1"]


@pytest.fixture
def hostile(frame, tmp_path):
    frame.set_axis(HOSTILE, axis=1).to_csv(tmp_path / "odd.csv", index=False)
    return ["odd.csv", "--y", "2", *QUICK]


@pytest.mark.parametrize("command", ["audit", "features"])
def test_the_written_config_repeats_the_tables(cli, hostile, tmp_path, command):
    assert cli(command, *hostile).exit_code == 0
    folder = tmp_path / f"results/odd-{command}"
    assert cli("run", folder / "repeat.yaml", "--fresh", "--jobs", 1).exit_code == 0
    repeated = (tmp_path / "results/repeat/trials.csv").read_bytes()
    assert repeated == (folder / "trials.csv").read_bytes()


def test_a_pipe_leaves_a_copy_for_the_config(cli, frame, tmp_path):
    piped = frame.to_csv(index=False)
    found = cli("audit", "-", "--y", "c", "--test", "scaling", "--json", *QUICK, input=piped)
    assert json.loads(found.stdout)["failures"] == {"ksg": ["scaling"]}
    assert cli("run", "results/stdin-audit/repeat.yaml", "--jobs", 1).exit_code == 0


def test_column_names_stay_text_in_tables_and_reports(cli, hostile, tmp_path):
    cli("features", *hostile)
    assert pd.read_csv(tmp_path / "results/odd-features/features.csv")["column"][0] == "'=1+1"
    assert cli("report", "--title", "<b>").exit_code == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<b>" not in page
    assert "&lt;script&gt;" in page and "Verdict:" in page


def test_a_report_holds_everything_and_loads_nothing(cli, root, tmp_path):
    assert cli("report", root / "results/factor", "--out", "page.html").exit_code == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="([^"]{1,5})', page)
    assert set(links) == {"data:"} and "url(" not in page and "Changed since" not in page
    for part in ("both are drawn", "0.2032", "kind: gaussian", "numba&nbsp;"):
        assert part in page


def test_a_report_flags_edited_tables_and_replaces_only_a_report(cli, root, data, tmp_path):
    trials = copytree(root / "results/factor", tmp_path / "results/factor") / "trials.csv"
    trials.write_text(trials.read_text().replace("0.5", "0.6", 1))
    assert [cli("report", "factor").exit_code for _ in range(2)] == [0, 0]
    assert "Changed since the run: trials.csv" in (tmp_path / "report.html").read_text("utf-8")
    assert "is not a report" in cli("report", "--out", data).output
    assert "holds no finished study" in cli("report", "elsewhere").output


@pytest.mark.parametrize("study", [[], ["factor"], ["results/factor"], ["results"]])
def test_plot_redraws_from_the_tables_alone(cli, root, tmp_path, private_cache, study):
    figure = copytree(root / "results/factor", tmp_path / "results/factor") / "fig4.png"
    figure.unlink()
    assert cli("plot", *study).exit_code == 0
    assert figure.read_bytes().startswith(b"\x89PNG")
    assert not (private_cache / "trials").exists()
