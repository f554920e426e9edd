"""Redraw the pictures of commands.md, timing.md and the README: python docs/make_images.py"""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import learnsim
from learnsim_analysis import plots

IMAGES = Path(__file__).parent / "images"


def save(figure: Figure, name: str, dpi: int = 130) -> None:
    """With a palette, which keeps the file small."""
    figure.savefig(drawn := BytesIO(), format="png", dpi=dpi)
    image = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    image.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    figures = dict(plots.figures(learnsim.simulate("forager")))
    figures["timeline"].suptitle(
        "What a forager learns, and when", x=0.009, ha="left", size=10, weight="bold"
    )
    save(figures.pop("timeline"), "forager", dpi=180)
    for name, figure in figures.items():
        save(figure, name)
    for name, share in ("rush-hour", 1), ("rush-hour-off-peak", 0.25):
        save(
            plots.utilisation(learnsim.simulate(learnsim.load("rush-hour", {"policy.off_peak": share}))), name
        )
    entity = learnsim.Entity("rush-hour")
    entity.advance(168)
    fork = entity.fork({"policy.off_peak": 0.25})
    save(plots.futures(entity.result(), fork.result()), "futures")
    save(plots.process(learnsim.simulate("hidden-cause"), "fish"), "process")
