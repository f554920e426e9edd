import pytest
from IPython.core.formatters import DisplayFormatter

import learnsim
from learnsim_analysis import plots
from learnsim_analysis.studies import compare, sweep

MAKERS = {
    "scenario": learnsim.load,
    "run": learnsim.simulate,
    "sweep": lambda scenario: sweep(scenario, cases={"<script>alert(1)</script>": {}}, replicates=1, jobs=0),
    "comparison": lambda scenario: compare(
        scenario, {"<script>alert(1)</script>": "never"}, replicates=1, jobs=0
    ),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_each_shows_itself_and_keeps_names_as_text(kind, odd_scenario):
    shown = DisplayFormatter().format(MAKERS[kind](odd_scenario))[0]["text/html"]
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>" in shown
    assert "<script" not in shown


def test_a_figure_shows_itself_without_pyplot(odd_scenario):
    shown = DisplayFormatter().format(plots.capacity(learnsim.simulate(odd_scenario)))[0]
    assert shown["image/png"]


def test_cards_give_their_units(odd_scenario):
    scenario = learnsim.load(odd_scenario, {"time_unit": "day"})
    assert "Duration 400 days" in scenario._repr_html_()
    assert "Waits are in days" in learnsim.simulate(scenario)._repr_html_()
