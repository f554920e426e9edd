import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import learnsim
from learnsim_analysis.report import bars


@pytest.fixture(scope="module")
def run(odd_scenario):
    return learnsim.simulate(odd_scenario)


@settings(max_examples=25)
@given(
    jobs=st.integers(0, 400),
    stretches=st.integers(0, 3000),
    sums=st.integers(200, 5000),
    rows=st.integers(1, 5),
)
def test_summing_keeps_all_time_and_every_stretch_within_the_budget(run, jobs, stretches, sums, rows):
    names = run.processes["process"][:rows].tolist()
    with pytest.MonkeyPatch.context() as patch:
        for name, most in {"MOST_JOBS": jobs, "MOST_BARS": stretches, "MOST_SUMS": sums}.items():
            patch.setattr(bars, name, most)
        found = bars.bars(run, names)
    table = found.table.reset_index(drop=True)
    single = table["job"] >= 0
    assert table["job"][single].nunique() <= jobs
    assert single.sum() <= stretches
    assert (~single).sum() <= sums

    def totals(process, state, time, count):
        return (
            pd.DataFrame({"time": time, "count": count}).groupby([np.array(process), np.array(state)]).sum()
        )

    truth = pd.concat([run.stints.rename(columns={"ground": "reason"}), run.postponements], ignore_index=True)
    truth = truth[truth["process"].isin(names)]
    time = table["time"].where(~single, table["end"] - table["start"])
    pd.testing.assert_frame_equal(
        totals(
            np.array(names, object)[table["row"]],
            np.array(found.states, object)[table["state"]],
            time,
            table["count"],
        ),
        totals(truth["process"], truth["reason"], truth["end"] - truth["start"], 1),
        check_dtype=False,
    )
