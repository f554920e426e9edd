"""Events in words."""

from typing import Any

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


def event_sentence(event: Any, times: Times) -> str:
    """`event` is a row of `run.events`."""
    if event.event in _PHRASES:
        phrase = _PHRASES[event.event].format(event.detail)
    else:
        phrase = f"the policy noted {event.event}" + (f" ({event.detail})" if event.detail else "")
    return f"At {times.moment(event.time)} {phrase}."
