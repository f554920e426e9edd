import pandas as pd

from learnsim_analysis.report.tables import table
from learnsim_analysis.studies.spec.design import shown


def test_a_setting_is_shown_as_it_was_typed():
    values = 1_000_001.0, 0.2500001, 1e8, 0.123456789012
    assert list(map(shown, values)) == ["1000001", "0.2500001", "1e+08", "0.123456789012"]


def test_figures_are_rounded_and_settings_stay_distinct():
    values = [0.25001, 0.25002]
    rows = table(pd.DataFrame({"tolerance": values, "error": values}), settings=["tolerance"]).rows
    assert [[text for text, _ in row] for row in rows] == [["0.25001", "0.25"], ["0.25002", "0.25"]]
