import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from learnsim_analysis.studies import compare
from learnsim_analysis.studies.results.comparison import undominated, work_to_reach
from learnsim_analysis.studies.results.findings import standings


def test_the_best_is_named_with_those_that_cannot_be_told_from_it():
    policies = {
        "idle": "never",
        "busy": {"kind": "periodic", "every": 5},
        "twin": {"kind": "periodic", "every": 5.1},
    }
    result = compare("tiny.toml", policies, {"duration": [200, 300]}, replicates=6, jobs=0)
    for _, rows in result.table.groupby("duration"):
        errors = result.replicates().loc[rows.index]
        best = errors.loc[errors.mean(axis=1).idxmin()]
        others = errors.drop(best.name).T.apply(
            lambda own, best=best: stats.ttest_rel(own, best).pvalue < 0.05
        )
        assert rows["standing"].to_dict() == {
            best.name: "best",
            **others.map({True: "worse", False: "close"}),
        }
    assert set(result.table["standing"]) == {"best", "close", "worse"}
    assert re.match(
        r"At duration = 200: The best policy is .* cannot be told from .* less than idle",
        next(standings(result)),
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=8))
def test_the_frontier_is_what_nothing_beats(pairs):
    table = pd.DataFrame(pairs, columns=["work", "score"], dtype=float)
    unbeaten = [a for a in pairs if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in pairs)]
    found = undominated(table.assign(metric="mae"))
    assert list(zip(found["work"], found["score"], strict=True)) == sorted(unbeaten)
    assert undominated(table.assign(metric="auc", score=-table["score"])).index.equals(found.index)


@pytest.mark.parametrize(
    ("metric", "ends", "wanted"),
    [("mae", [0.4, 0.1], [0.9, 0.2, 0.05]), ("auc", [0.1, 0.4], [0.05, 0.2, 0.9])],
)
def test_the_work_to_reach_a_score_is_never_extrapolated(metric, ends, wanted):
    frontier = pd.DataFrame({"work": [10, 1000], "score": ends, "metric": metric})
    assert [work_to_reach(frontier, score) for score in wanted] == pytest.approx([10, 100, np.inf])
