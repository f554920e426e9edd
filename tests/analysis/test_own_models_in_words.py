"""A run of users' models is told in their metric, retrainings, time and money, wherever it is shown."""

import re

import pytest
from matplotlib.text import Text
from rich.console import Console

import learnsim
from learnsim.errors import InputError
from learnsim_analysis.explain import explain
from learnsim_analysis.plots import errors, figures, last_value, network
from learnsim_analysis.preflight.scenario_check import check
from learnsim_analysis.report.run_page import run_page
from learnsim_analysis.text.summary import summary
from own_models import fleet

OF_NETWORKS = re.compile(r"dendrite|neuron|epoch|\bwork\b|network|weighted error")


def printed(part):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(part)
    return " ".join(capture.get().split())


@pytest.fixture(scope="module")
def run():
    return learnsim.simulate(fleet("rmse"))


def test_the_summary(run):
    shown, figures = printed(summary(run)), run.summary
    count, row = figures["retrainings"], run.processes.nlargest(1, "score").iloc[0]
    assert f"Root mean squared error {figures['score']:.4g}," in shown
    assert f"{count} retrainings, {3 * count} hours of learner time and a cost of {6 * count}." in shown
    assert f"learner time cost {row.process} 3 200 {row.score:.4g} {count // 2}" in shown
    assert f"better {row.seasonal_error:.3g}" in shown
    assert not OF_NETWORKS.search(shown)


def test_the_worst_auc_is_the_lowest():
    run = learnsim.simulate(fleet("auc"))
    worst = run.processes.nsmallest(1, "score")["process"].item()
    assert f"AUC retrainings learner time cost {worst}" in printed(summary(run))
    assert f"erred most was {worst}" in " ".join(run_page(run)["story"])
    assert errors(run).get_supylabel() == "log loss"


def test_check_explain_and_the_report(run):
    checked, page = printed(check(fleet())), run_page(run)
    assert "p 2 ridge 1 3 hours" in checked
    told = " ".join([*explain(run, "p[a]"), *explain(run, "p[a]", 100)])
    assert f"Its root mean squared error was {run.processes['score'][0]:.4g}." in told
    assert "It took 3 hours and refitted the model." in told
    heads = [head for head, _ in page["processes"].heads]
    assert {"RMSE", "seasonal error", "retrainings", "learner time", "cost"} < set(heads)
    assert not OF_NETWORKS.search(" ".join([checked, told, *heads, *page["story"]]))


def test_the_figures(run):
    drawn = dict(figures(run)) | dict(figures(run, process="p[a]"))
    for name, figure in drawn.items():
        assert not OF_NETWORKS.search(" ".join(own.get_text() for own in figure.findobj(Text))), name
    assert f"mean {run.summary['score']:.4g}" in [ax.get_title("right") for ax in drawn["errors"].axes]
    marks = last_value(run).axes[0].lines[0].get_xdata()
    assert sorted(marks) == sorted(run.processes["seasonal_error"] / run.processes["last_value_error"])
    with pytest.raises(InputError, match="no network"):
        network(run, "p[a]")
