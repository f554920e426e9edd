from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import is_math_text
from matplotlib.colors import to_rgb

from learnsim.learning.tasks import TYPES
from learnsim.scheduling.job import REASONS
from learnsim_analysis.plots import style

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(colour, vision):
    rgb = np.array(to_rgb(colour))
    seen = np.clip(vision @ np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92), 0, 1)
    xyz = TO_XYZ @ seen / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def closest(colours):
    pairs = combinations(colours, 2)
    return min(
        np.linalg.norm(lab(a, vision) - lab(b, vision)) for a, b in pairs for vision in VISIONS.values()
    )


@pytest.mark.parametrize("name", [name for name in dir(style) if name.endswith("_COLOURS")])
def test_the_colours_of_a_set_stay_apart_for_colour_blind_readers(name):
    colours = getattr(style, name)
    assert closest(colours.values() if isinstance(colours, dict) else colours) > 12


def test_jobs_and_waits_share_no_colour():
    jobs, waits = style.TYPE_COLOURS.values(), style.REASON_COLOURS.values()
    normal = VISIONS["normal"]
    assert closest([*jobs, *waits]) > 12
    assert min(np.linalg.norm(lab(a, normal) - lab(b, normal)) for a in jobs for b in waits) > 25


def test_that_measure_fails_the_usual_orange_and_green():
    assert closest(["tab:orange", "tab:green"]) < 12


def test_every_type_and_reason_has_a_colour():
    assert (tuple(style.TYPE_COLOURS), tuple(style.REASON_COLOURS)) == (TYPES, REASONS)


@given(st.text("$\\{_x\n", max_size=60))
def test_a_label_is_never_a_formula(text):
    shown = style.label(text)
    assert not is_math_text(shown)
    assert len(shown.replace("\\$", "$")) <= 40
