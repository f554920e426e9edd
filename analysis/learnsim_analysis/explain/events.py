"""Events in words."""

import re
from typing import Any

from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import Times

TURNS = ("peak", "trough")
USAGE = ("surge", "slump")

_PHRASES = {
    "jump": "its world jumped ({})",
    "context": "its world changed context ({})",
    "shock": "a shock hit its usage ({})",
    "break": "it noticed a break ({})",
    "false_break": "the break proved false ({})",
    "switch": "it noticed a switch ({})",
    "alternation": "it noticed an alternation ({})",
    "drift": "its drift detector fired ({})",
    "surge": "its usage surged ({})",
    "slump": "its usage slumped ({})",
    "signal": "it wired in the signal {}",
    "context_neuron": "it grew a context neuron",
    "hidden_neuron": "it grew hidden neuron {}",
    "rewired": "it was rewired from {}",
}


def event_sentence(event: Any, times: Times, unit: ErrorUnit) -> str:
    """`event` is a row of `run.events`."""
    if event.event in _PHRASES:
        phrase = _PHRASES[event.event].format(_with_units(event, times, unit))
    else:
        phrase = f"the policy noted {event.event}" + (f" ({event.detail})" if event.detail else "")
    return f"At {times.moment(event.time)} {phrase}."


def _with_units(event: Any, times: Times, unit: ErrorUnit) -> str:
    """The table holds a shock's length and a break's errors as bare numbers within a text."""
    if event.event == "shock":
        return re.sub(r"(?<= for )\d[-+.e\d]*$", lambda own: times.length(float(own[0])), event.detail)
    if event.event == "break" and unit == ErrorUnit.WRONG:
        return re.sub(r"\d\.\d+", lambda own: f"{float(own[0]):.0%} wrong", event.detail)
    return str(event.detail)
