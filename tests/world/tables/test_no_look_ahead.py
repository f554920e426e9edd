"""Whatever happens to later rows, the earlier answers stay the same."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import learnsim

HOURS = 120


def shops(seed, kinds, size=1):
    """Two rows an hour, with a jump half way so that there is something to learn, and some holes."""
    chance = np.random.default_rng(seed)
    hour = np.arange(2 * HOURS) // 2
    price, kind = chance.normal(0, size, len(hour)), chance.choice(kinds, len(hour))
    sales = np.where(hour < HOURS / 2, 2, -3) * price + (kind == kinds[0]) + chance.normal(0, 0.2, len(hour))
    frame = pd.DataFrame({"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(hour, "h"), "kind": kind})
    frame = frame.assign(shop=["a", "b"] * HOURS, price=price, sales=sales)
    frame["mood"] = np.where(sales > 0, kinds[0], chance.choice(kinds[1:], len(hour)))
    for name in "price", "kind", "sales", "mood":
        frame[name] = frame[name].mask(chance.random(len(hour)) < 0.05)
    return frame


def answers(frame, policy, delay, until):
    source = {"kind": "table", "time": "time", "outputs": ["sales", "mood"], "calendar": ["weekday"]}
    newest = max(1, int(np.ceil(delay)))
    lags = {"sales": [newest, newest + 5], "mood": [newest + 1], "price": [1]}
    process = {"source": "shops", "warmup": 4, "lags": lags}
    process |= {"model": policy["model"], "retraining_takes": 0.5} if "model" in policy else {}
    policy = {key: own for key, own in policy.items() if key != "model"}
    document = {
        "record": {"uses": True},
        "entity": {"speed": 2e5},
        "policy": policy,
        "sources": {"shops": {**source, "group_by": "shop", "feedback_delay": delay}},
        "processes": {
            "amount": {
                **process,
                "inputs": ["price", "kind"],
                "candidates": ["weekday"],
                "outputs": ["sales"],
            },
            "class": {**process, "inputs": ["kind", "weekday", "amount.sales"], "outputs": ["mood"]},
        },
        "goals": {
            "stock": {"importance": 2, "processes": ["amount"], "usage": "rows"},
            "greet": {"importance": 4, "processes": ["class"], "usage": "rows"},
        },
    }
    uses = learnsim.simulate(learnsim.load(document, tables={"shops": frame})).uses
    keys = ["time", "process", "goal", "output"]
    uses = uses.loc[uses["time"] < until, [*keys, "answer"]].astype(dict.fromkeys(keys[1:], str))
    return uses.sort_values(keys).reset_index(drop=True)


POLICIES = [{"kind": "importance", "window": 10}, {"kind": "periodic", "every": 7}]
POLICIES += [
    {"kind": "value", "model": "ridge"},
    {"kind": "periodic", "every": 20, "correct": True, "model": "ridge"},
]


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: f"{policy['kind']} {policy.get('model', '')}")
@settings(max_examples=4, phases=[Phase.explicit, Phase.generate])  # shrinking whole runs takes minutes
@given(seed=st.integers(0, 99), cut=st.integers(30, HOURS - 10), delay=st.sampled_from([0, 2, 5.5]))
@example(seed=56, cut=76, delay=2)  # the new shop once made the others count as popular
def test_later_rows_change_no_earlier_answer(policy, seed, cut, delay):
    frame = shops(seed, ["p", "q", "r"])
    earlier = frame[: 2 * cut]
    # The other future has a far wider spread, classes never seen before, a new shop, and a slower pace.
    future = shops(seed + 1, ["new", "q", "another", "p", "more"], size=1000)[2 * cut :].replace({"b": "0"})
    future["time"] += pd.to_timedelta(np.arange(len(future)), "h")
    expected = answers(frame, policy, delay, cut)
    assert expected["answer"].nunique() > cut
    # BLAS may round a row's sum in another way in a batch of another size.
    exactness = {"rtol": 1e-12, "atol": 1e-12} if "model" in policy else {"check_exact": True}
    for changed in earlier, pd.concat([earlier, future]):
        pd.testing.assert_frame_equal(answers(changed, policy, delay, cut), expected, **exactness)


@pytest.mark.parametrize("delay", [0, 6])
def test_a_truth_acts_only_once_it_has_arrived(delay):
    frame, hour = shops(0, ["p", "q", "r"]), 80
    changed = frame.assign(sales=frame["sales"].mask(frame.index >= 2 * hour, 1e4))
    one, other = (answers(each, POLICIES[0], delay, HOURS) for each in (frame, changed))
    first = one.loc[one["answer"].fillna(0) != other["answer"].fillna(0), "time"].min()
    assert first == hour + max(delay, 1)
