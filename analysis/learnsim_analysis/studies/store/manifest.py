"""What a study is about to run. It stays in the folder until the tables are written."""

import json
from pathlib import Path
from typing import NamedTuple, Self

from learnsim.results.folder import whole_file
from learnsim.results.json_files import read_json
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.spec.points import Point
from learnsim_analysis.studies.store.folder import SHAPE
from learnsim_analysis.studies.store.tables import Runs

MANIFEST = "unfinished.json"


class Manifest(NamedTuple):
    header: Document
    runs: Runs
    trials: Runs | None = None
    choices: list[Document] | None = None
    """Of a comparison: each point's `settings`, `trials` and `tuned` keys."""

    def write(self, folder: Path) -> None:
        with whole_file(folder / MANIFEST) as partial:  # Not strict JSON: a varied value may be infinite.
            partial.write_text(json.dumps(self._asdict(), default=str), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        own = read_json(
            folder / MANIFEST,
            {"header": SHAPE, "runs": [list], "trials": list | None, "choices": list | None},
        )
        runs, trials = (
            part and Runs([Point(*point) for point in part[0]], part[1])
            for part in (own["runs"], own["trials"])
        )
        return cls(own["header"], runs, trials, own["choices"])
