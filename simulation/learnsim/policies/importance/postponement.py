"""The policy's own reasons to hold a job back, in the order in which they apply."""

from learnsim.policies.importance.levels import WIDEN
from learnsim.policies.importance.settings import ImportanceSettings
from learnsim.scheduling.job import BACKGROUND, Hold, JobView
from learnsim.scheduling.views import EntityView, ProcessView

_TOO_FEW, _UNNEEDED, _LINKED, _BACKING_OFF = map(
    Hold, ("too_few_records", "unneeded", "linked_error", "backing_off")
)


class Backoff:
    """After a failure, a type waits for 2, 4, 8 … new truths, up to a full memory.

    Widening waits for up to eight: it is the dearest, and structure goes stale more slowly than weights.
    """

    def __init__(self) -> None:
        self._types: dict[str, tuple[int, int]] = {}

    def note(self, type: str, outcome: str, process: ProcessView) -> None:
        if outcome == "failed":
            longest = process.settings.memory * (8 if type == WIDEN else 1)
            wait = min(2 * self._types.get(type, (1, 0))[0], longest)
            self._types[type] = wait, process.truths + wait
        elif outcome in ("met", "improved"):
            self._types.pop(type, None)

    def reset(self) -> None:
        self._types.clear()

    def hold(self, type: str, process: ProcessView) -> Hold | None:
        return _BACKING_OFF if type in self._types and process.truths < self._types[type][1] else None


def too_few_records(type: str, process: ProcessView, settings: ImportanceSettings) -> Hold | None:
    if type != "adjust" and (records := process.records) < settings.min_records:
        return _TOO_FEW if records < process.settings.memory else None
    return None


def not_rested(job: JobView, process: ProcessView, settings: ImportanceSettings, now: float) -> Hold | None:
    if job.ground != BACKGROUND or not settings.rest:
        return None
    if process.in_use:
        return Hold("not_rested")
    rested = process.unused_since + settings.rest * process.mean_gap
    return Hold("not_rested", rested) if now < rested else None


def unneeded(job: JobView, seldom_used: bool) -> Hold | None:
    return _UNNEEDED if seldom_used and job.ground == BACKGROUND and job.level > 1 else None


class Links:
    """Holds a job while a linked process, much more wrong, is about to be mended."""

    def __init__(self, entity: EntityView, settings: ImportanceSettings) -> None:
        self._entity, self._settings = entity, settings
        self._noted: dict[tuple[str, str], tuple[float, float]] = {}
        """For each process that is held and the one that it waits for: their errors when that was decided."""

    def linked_error(self, job: JobView, process: ProcessView) -> Hold | None:
        for name in process.links:
            other, pair = self._entity.processes[name], (process.name, name)
            errors = process.average_spreads, other.average_spreads
            if pair in self._noted and not self._moved(self._noted[pair], errors):
                errors = self._noted[pair]
            if errors[1] > max(self._settings.link_ratio * errors[0], other.settings.tolerance) and any(
                own.level <= job.level and own.reason in (None, "no_capacity")
                for own in (*other.started.values(), *other.waiting.values())
            ):
                self._noted[pair] = errors
                return _LINKED
            self._noted.pop(pair, None)
        return None

    def review(self, process: ProcessView) -> None:
        """Something changed in a process: ask again about the jobs that wait for it."""
        for name in process.links:
            if any(job.reason == "linked_error" for job in self._entity.processes[name].waiting.values()):
                self._entity.look_again(name)

    def _moved(self, old: tuple[float, float], new: tuple[float, float]) -> bool:
        return any(
            abs(now - then) > self._settings.link_variation * then for then, now in zip(old, new, strict=True)
        )
