"""Containers, damaged caches and other people's terminals."""

import importlib.util
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba.core.caching
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from mirobust import threads

KERNEL = "from mirobust.compiled import kernel\n\n@kernel\ndef double(a):\n    return 2 * a\n"


@pytest.fixture
def fresh_kernel(tmp_path):
    """Imports a kernel anew, as the next process would."""
    (tmp_path / "k.py").write_text(KERNEL)

    def load():
        spec = importlib.util.spec_from_file_location("k", tmp_path / "k.py")
        sys.modules["k"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module.double

    yield load
    del sys.modules["k"]


@pytest.mark.parametrize(("files", "content"), [("*.nbi", b""), ("*.nbi", b"\0"), ("*.nbc", b"")])
def test_a_damaged_kernel_cache_is_mended(fresh_kernel, files, content):
    first = fresh_kernel()
    first(1)
    [file] = Path(first.stats.cache_path).glob(files)
    file.write_bytes(content)
    assert fresh_kernel()(2) == 4
    again = fresh_kernel()
    assert (again(3), sum(again.stats.cache_hits.values())) == (6, 1)


@pytest.mark.parametrize("when", ["from the start", "when saving"])
def test_kernels_run_without_a_cache_to_write_in(fresh_kernel, monkeypatch, when):
    def read_only(*arguments, **options):
        raise OSError(30, "Read-only file system")

    loaded = fresh_kernel() if when == "when saving" else None
    monkeypatch.setattr(numba.core.caching.tempfile, "TemporaryFile", read_only)
    monkeypatch.setattr("mirobust.compiled._Announcer.lasting", "")
    assert (loaded or fresh_kernel())(2) == 4


def test_a_containers_cpu_quota_is_honoured(monkeypatch, request):
    monkeypatch.delenv("MIROBUST_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 3)
    threads._cores.cache_clear()
    request.addfinalizer(threads._cores.cache_clear)
    assert threads.available() == 3


def save(path, name):
    rows = np.random.default_rng(0).standard_normal((100, 3)).cumsum(axis=1)
    pd.DataFrame(rows, columns=[name, "b", "y"]).to_csv(path, index=False)


def test_output_in_a_windows_code_page_spells_out_what_it_lacks(tmp_path):
    save(tmp_path / "d.csv", "ΔT")
    done = subprocess.run(
        [sys.executable, "-m", "mirobust", "estimate", "d.csv", "--y", "y", "--method", "gaussian"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, rb"\u0394T" in done.stdout) == (0, True), done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "estimate d.csv --y y --method ksg",
        "estimate d.csv --y nothing",
        "features d.csv --y y --method ksg",
        "audit d.csv --y y --method ksg --test rows",
        "run c.yaml",
    ],
)
def test_control_characters_in_a_name_never_reach_the_terminal(cli, tmp_path, command):
    save(tmp_path / "d.csv", "a\x1b[2J\x07\x9b\u202ez")
    (tmp_path / "c.yaml").write_text(
        'sweep: {k: {"a\\e[2J\\a": 3}}\nsource: {kind: xor, n: 50}\nestimator: {kind: ksg, k: $k}'
    )
    said = cli(*command.split(), "--jobs", 1, color=True).output
    assert r"a\x1b[2J\x07" in said
    saved = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("results/*/*.txt"))
    assert not any(raw in said + saved for raw in ("\x1b[2J", "\x07", "\x9b", "\u202e"))


def test_blas_is_held_and_freed_whichever_thread_leaves_last():
    def counts():
        return {library["num_threads"] for library in threads._blas().info()}

    limit = threads.serial_blas()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        limit.__enter__()
        other.submit(limit.__enter__).result()
        limit.__exit__()
        assert counts() == {1}
        other.submit(limit.__exit__).result()
        assert counts() == {2}
        with limit:
            assert counts() == {1}
