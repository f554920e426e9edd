import pandas as pd

from learnsim_analysis.report.tables import table


def test_figures_are_rounded_and_settings_stay_distinct():
    values = [0.25001, 0.25002]
    rows = table(pd.DataFrame({"tolerance": values, "error": values}), settings=["tolerance"]).rows
    assert [[text for text, _ in row] for row in rows] == [["0.25001", "0.25"], ["0.25002", "0.25"]]
