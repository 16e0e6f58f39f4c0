import numpy as np
import pandas as pd
import pytest

from mirobust.errors import MirobustError
from mirobust.plotting.draw import draw_figure
from mirobust.plotting.spec import Figure
from mirobust.plotting.style import figure_bytes

TRIALS = pd.DataFrame(
    [
        (rho, change, repeat, rho + 10 * repeat - lost, rho, "bits")
        for rho in (0.0, 0.9, 0.9999)
        for change, lost in (("original", 0), ("_$a^$", 2))
        for repeat in (0, 1)
    ],
    columns=["rho", "change", "repeat", "estimate", "truth", "unit"],
)


def drawn(**panel):
    figure = draw_figure(TRIALS, Figure.model_validate([{"x": "rho"} | panel]), "$title^")
    figure_bytes(figure, "png")
    return figure


def test_lines_show_the_means_and_the_truth_in_black():
    figure = drawn(truth=True)
    [ax] = figure.axes
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [5, 5.9, 5.9999])
    assert (ax.lines[-1].get_color(), list(ax.lines[-1].get_ydata())) == ("black", [0, 0.9, 0.9999])
    assert ax.get_ylabel() == "Mutual information (bits)"
    assert [text.get_text() for text in figure.legends[0].texts] == ["original", "_$a^$", "true MI"]


def test_a_difference_is_paired_by_repeat():
    [ax] = drawn(minus={"change": "original"}).axes
    np.testing.assert_allclose(ax.lines[0].get_ydata(), -2)
    np.testing.assert_allclose(ax.collections[0].get_paths()[0].vertices[:, 1], -2, atol=1e-6)


def test_the_nines_scale_ends_near_the_data():
    [ax] = drawn(minus={"change": "original"}, xscale="nines").axes
    assert 0.9999 < ax.get_xlim()[1] < 0.99999


def test_a_heat_map_of_errors_lists_the_truth_itself():
    ax = drawn(kind="heatmap", x="change", y="error", truth=True, where={"rho": 0.9}).axes[0]
    assert [text.get_text() for text in ax.texts] == ["5.00", "3.00", "0.90"]


def test_equal_figures_give_equal_files():
    assert figure_bytes(drawn(), "pdf") == figure_bytes(drawn(), "pdf")


def test_an_unknown_axis_is_refused_with_the_nearest():
    with pytest.raises(MirobustError, match="Did you mean 'rho'"):
        Figure.model_validate([{"x": "roh"}]).validate_axes({"rho": [0.5]})
