import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    """`write(name, text)` puts a file in the scratch folder, which is also where `cli` runs."""

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write_file


@pytest.fixture
def small(write):
    """A study of 12 quick trials, as small.yaml."""
    return write(
        "small.yaml",
        """\
        repeats: 3
        sweep:
          rho: [0.3, 0.8]
          change:
            original: []
            scaled: [{kind: scale, factor: 1e5}]
        source: {kind: gaussian, n: 300, rho: $rho}
        transforms: $change
        estimator: {kind: ksg, k: 3}
        """,
    )


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setenv("MIROBUST_THREADS", "2")


@pytest.fixture
def slow_study(write, restore_methods):
    """slow.yaml and slow.py: 120 trials whose estimator logs its process, and can kill it.

    With a file named `kill`, the first trial past the tenth kills its process.
    """
    write(
        "slow.py",
        """\
        import os
        import signal
        import time
        from pathlib import Path

        import numpy as np

        import mirobust

        HERE = Path(__file__).parent

        @mirobust.register("slow")
        def slow(x, y, *, pause: float = 0.01):
            with open(HERE / "calls", "a") as calls:
                print(os.getpid(), file=calls)
            if len((HERE / "calls").read_text().split()) > 10:
                try:
                    (HERE / "kill").rename(HERE / "killed")
                    os.kill(os.getpid(), signal.SIGKILL)
                except FileNotFoundError:
                    pass
            time.sleep(pause)
            return np.corrcoef(x[:, 0], y[:, 0])[0, 1]
        """,
    )
    return write(
        "slow.yaml",
        """\
        repeats: 30
        sweep: {rho: [0.1, 0.3, 0.5, 0.7]}
        source: {kind: gaussian, n: 50, rho: $rho}
        estimator: slow
        """,
    )
