import gzip
import json

import numpy as np
import pytest

from mirobust import estimate


@pytest.fixture
def ask(cli):
    def answer(*arguments, **options):
        result = cli("estimate", *arguments, "--json", **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return answer


def test_it_gives_what_the_function_gives(ask, cli, data, frame):
    expected = estimate(frame[["a", "b"]], frame["c"], stderr=True)
    found = ask(data, "--y", "c")
    assert (found["value"], found["stderr"]) == (expected.value, expected.stderr)
    assert [found[k] for k in ("unit", "n", "method", "notes")] == ["nats", 180, "robust", []]
    assert ask(data, "--y", "c", "--unit", "bits")["value"] == expected.value / np.log(2)
    text = cli("estimate", data, "--y", "c").output
    assert text.startswith(f"{expected.value:.3f} ± {expected.stderr:.3f} nats\n")


def test_options_reach_the_method(ask, data, frame):
    words = "--x a --y c --given b --method ksg -k 5 --option standardize=true --permutations 19"
    found = ask(data, *words.split())
    options = {"method": "ksg", "k": 5, "standardize": True}
    assert found["value"] == estimate(frame.a, frame.c, given=frame.b, **options).value
    assert found["p_value"] == 0.05


def test_gzipped_standard_input_by_position(ask, data, frame):
    piped = gzip.compress(frame.to_csv(index=False, header=False, sep="\t").encode())
    assert ask("-", "--y", "2", input=piped)["value"] == ask(data, "--y", "c")["value"]


def test_an_identifier_in_a_sorted_file_inflates_nothing(ask, data, frame, tmp_path):
    ordered = frame.sort_values("c").assign(serial=range(1000, 1180))
    ordered.to_csv(tmp_path / "sorted.csv", index=False)
    found = ask("sorted.csv", "--y", "c")
    assert found["value"] == pytest.approx(ask(data, "--y", "c")["value"], abs=1e-12)
    assert "'serial' was left out" in found["notes"][0]


def test_a_file_sorted_by_class_is_not_taken_for_a_time_series(ask, frame, tmp_path):
    frame.assign(c=frame["a"] > 0).sort_values("c").to_csv(tmp_path / "s.csv", index=False)
    assert ask("s.csv", "--y", "c")["notes"] == []


def test_missing_values_go_only_on_request(ask, cli, frame, tmp_path):
    frame.loc[4, "b"] = np.nan
    frame.to_csv(tmp_path / "gap.csv", index=False)
    refusal = cli("estimate", "gap.csv", "--y", "c")
    assert refusal.exit_code == 1 and "1 in column 'b' (first in row 6)" in refusal.output
    assert ask("gap.csv", "--y", "c", "--drop-missing")["n"] == 179


@pytest.mark.parametrize(
    "words, message",
    [
        ("--y d", "no column 'd'"),
        ("--y c --x c", "in both"),
        ("--y c --method kgs", "Did you mean 'ksg'"),
        ("--y c --option seed=3", "not the method's"),
        ("--y c --thin fast", "give auto"),
        ("--y c --permutations -1", "permutations must be"),
    ],
)
def test_a_refusal_names_the_cause(cli, data, words, message):
    result = cli("estimate", data, *words.split())
    assert result.exit_code and message in result.output
