"""From a journal to a folder's tables, and from a folder to its result."""

import shutil
import zlib
from os.path import expanduser
from pathlib import Path
from tempfile import TemporaryDirectory

from learnsim.errors import InputError
from learnsim.results.folder import system_errors
from learnsim.results.json_files import write_json
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.store.folder import CONTRASTS, HEADER, read_header
from learnsim_analysis.studies.store.journal import JOURNAL, Journal, open_journal
from learnsim_analysis.studies.store.manifest import MANIFEST, Manifest
from learnsim_analysis.studies.store.tables import write_tables


def write_results(folder: Path, journal: Journal, manifest: Manifest) -> None:
    write_json(folder / HEADER, manifest.header)
    write_tables(folder, journal, manifest.runs, manifest.trials)
    if manifest.choices:
        comparison = Comparison(folder)
        comparison.choices = manifest.choices
        write_json(folder / CONTRASTS, {"policies": comparison.policies})


def open_sweep(folder: str | Path) -> Sweep:
    """The sweep in a folder; a `Comparison` if `compare` made it.

    Of one that was interrupted or is still running, the runs not yet done have the `status` "unfinished".

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> _ = sweep("xor", replicates=2, jobs=0, out="twice")
        >>> open_sweep("twice")
        <Sweep 'xor': 2 runs>
    """
    folder = Path(expanduser(folder))
    if (made_by := read_header(folder)["kind"]) == "plan":
        raise InputError(f"{folder} holds a plan. Open its report.html, or run its plan.toml.")
    kind = Comparison if made_by == "comparison" else Sweep
    if not (folder / MANIFEST).exists():
        return kind(folder)
    with TemporaryDirectory() as name, system_errors(copy := Path(name)):
        # A copy, for the folder may be read-only, or its journal locked.
        for file in folder.glob(f"{JOURNAL}*"):
            shutil.copyfile(file, copy / file.name)
        try:
            with open_journal(copy / JOURNAL) as journal:
                write_results(copy, journal, Manifest.read(folder))
        except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
            raise InputError(
                f"{folder} is unfinished, and its runs so far cannot be read. If it is running, try again; "
                "if not, give its command again."
            ) from error
        result = kind(copy)
        result.detach()
    result.folder = folder
    return result
