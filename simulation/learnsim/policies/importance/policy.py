"""The scheme's policy: importance asks, utilisation and history raise the type, postponement holds."""

from dataclasses import dataclass, field

from learnsim.learning.tasks import LADDER, Retraining, Task
from learnsim.learning.why import Reason, Why
from learnsim.policies.importance.agenda import Agenda
from learnsim.policies.importance.history import History
from learnsim.policies.importance.levels import FOREGROUNDS, PLANS, WIDEN, Step, plan_of, techniques_for
from learnsim.policies.importance.postponement import Backoff, Links, not_rested, too_few_records, unneeded
from learnsim.policies.importance.settings import ImportanceSettings, LevelSettings
from learnsim.policies.importance.utilisation import Triggers, Utilisation
from learnsim.scheduling.job import BACKGROUND, FOREGROUND, Hold, JobView, Request
from learnsim.scheduling.policy import Policy, Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths

FOREGROUND_LADDER = LADDER[:4]

_WITHOUT_WIDENING = tuple(type for type in LADDER if type != WIDEN)


@dataclass(slots=True)
class Notes:
    """What the policy keeps about one process."""

    agenda: Agenda
    refits_cheaply: bool
    backoff: Backoff = field(default_factory=Backoff)
    history: History = field(default_factory=History)
    utilisation: Utilisation = field(default_factory=Utilisation)
    triggers: Triggers = field(default_factory=Triggers)
    refit_at: int = 0
    """For a model that is dear to fit: how many records must have been written before the next refit."""

    def refit_is_due(self, process: ProcessView) -> bool:
        """The first is due after the warm-up, and each later one when half of memory is new."""
        if process.written < self.refit_at or process.truths < process.settings.warmup:
            return False
        self.refit_at = process.written + 1 + process.records // 2
        return True


class Importance(Policy):
    Settings = ImportanceSettings
    settings: ImportanceSettings

    def on_start(self) -> None:
        settings = self.settings
        replaced = {int(level): row for level, row in settings.levels.items()}
        rows = {level: replaced.get(level, LevelSettings()) for level in PLANS}
        self._foregrounds = {level: row.foreground or FOREGROUNDS[level] for level, row in rows.items()}
        plans = {
            level: plan_of(PLANS[level] if row.background is None else row.background)
            for level, row in rows.items()
        }
        widening = settings.widening and not settings.retrain_only
        self.notes = {
            name: Notes(
                Agenda(plans, widening and process.settings.can.widen), process.settings.can.refit_cheaply
            )
            for name, process in self.entity.processes.items()
        }
        self._links = Links(self.entity, settings)
        self.window = settings.window

    # What is asked for

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        notes = self.notes[process.name]
        if truths.served_by and truths.arrived and self.settings.history:
            notes.history.credit(truths.served_by, truths.arrived, truths.mismatches)
        self._links.review(process)
        first_fit = not (notes.refits_cheaply or notes.refit_at)
        return self._ask(process, truths.level) if truths.mismatches or first_fit else ()

    def on_contradiction(self, process: ProcessView, kind: str, level: int) -> Requests:
        notes = self.notes[process.name]
        if kind == "break":
            notes.agenda.end()
            notes.backoff.reset()
            notes.refit_at = min(notes.refit_at, process.written + self.settings.min_records)
        if kind == "alternation":
            notes.agenda.alternation = True
        return self._ask(process, level) if kind in ("break", "alternation") else ()

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        notes, type = self.notes[process.name], job.task.type
        notes.backoff.note(type, ended.outcome, process)
        if ended.outcome != "superseded":
            notes.history.tried.add(type)
        self._links.review(process)
        agenda = notes.agenda
        if job.ground == FOREGROUND:
            return ()
        agenda.note_structure(type, ended, process)
        if job.task is not agenda.task:
            return ()
        if agenda.step and agenda.step.main:
            agenda.note_main(ended, process)
        agenda.advance()
        return self._step(process, notes)

    def _ask(self, process: ProcessView, level: int) -> list[Request]:
        """A foreground job and a background plan."""
        notes = self.notes[process.name]
        if not notes.refits_cheaply:
            return self._refit(process, notes, level)
        if process.switched:  # choosing the context's value may be all that is needed, so no plan yet
            notes.agenda.end()
            task = self._task(level, "adjust", Why().then("context switch", "adjust"))
            return [
                Request(process.name, None, level, level),
                Request(process.name, task, level, level, FOREGROUND),
            ]
        requests = self._foreground(process, notes, level)
        agenda, waiting = notes.agenda, process.waiting.get(BACKGROUND)
        stuck = waiting is not None and waiting.reason == "backing_off"
        if agenda.step is None or level < agenda.level or agenda.step.idle_only or stuck:
            agenda.begin(min(level, waiting.level) if waiting else level)
            return requests + self._step(process, notes)
        agenda.next_level = min(level, agenda.next_level or level)
        return requests

    def _refit(self, process: ProcessView, notes: Notes, level: int) -> list[Request]:
        """The running correction is its foreground. Each step of a plan would be the same fit."""
        if not notes.refit_is_due(process):
            return []
        why = Why().then(f"level {level} plan", "historical_learn")
        task = Task("historical_learn", (self.settings.rule,), why, retraining=Retraining(check=False))
        return [Request(process.name, task, level, level + notes.triggers.shift)]

    def _foreground(self, process: ProcessView, notes: Notes, level: int) -> list[Request]:
        if waiting := process.waiting.get(FOREGROUND):
            level = min(level, waiting.level)
        if (type := self._foregrounds[level]) == "none":
            return []
        task = self._task(level, *self._raised(type, FOREGROUND_LADDER, notes, f"level {level} foreground"))
        return [Request(process.name, task, level, level + notes.triggers.shift, FOREGROUND)]

    def _step(self, process: ProcessView, notes: Notes) -> list[Request]:
        agenda, step, level = notes.agenda, notes.agenda.step, notes.agenda.level
        if step is None:
            return []
        type, why = step.type, Why().then(step.cause or f"level {level} plan", step.type)
        if step.main and not step.cause:
            ladder = LADDER if agenda.widening else _WITHOUT_WIDENING
            type, why = self._raised(type, ladder, notes, f"level {level} plan")
            if type == WIDEN != step.type:
                agenda.follow_with(Step("historical_learn", cause="after widening"))
        if type == WIDEN:
            if not agenda.alternation and notes.backoff.hold(type, process):
                agenda.advance()  # its long wait must not hold up the rest of the plan
                return self._step(process, notes)
            agenda.note_size(process)
        agenda.task = self._task(level, type, why)
        return [
            Request(
                process.name, agenda.task, level, level + notes.triggers.shift, BACKGROUND, step.idle_only
            )
        ]

    def _raised(self, type: str, ladder: tuple[str, ...], notes: Notes, entry: str) -> tuple[str, Why]:
        """The table's type after the triggers and the walk; and why it is that."""
        why = [Reason((entry,), type)]
        if notes.triggers.names and type != ladder[-1]:
            type = ladder[ladder.index(type) + 1]
            why.append(Reason(notes.triggers.names, type))
        if self.settings.history:
            type, steps = notes.history.walk(type, ladder, self.settings.a * notes.utilisation.average)
            why += steps
        return type, Why(why)

    def _task(self, level: int, type: str, why: Why) -> Task:
        settings = self.settings
        if settings.retrain_only:
            why = why.then("retrain only", "historical_learn")
            return Task("historical_learn", (settings.rule,), why, settings.epochs, settings.decay, True)
        techniques, if_cut = (techniques_for(level, kind, settings.techniques) for kind in (type, "adjust"))
        return Task(type, techniques, why, settings.epochs, settings.decay, False, if_cut)

    # Utilisation

    def on_use(self, process: ProcessView, level: int, uses: int) -> None:
        self.notes[process.name].utilisation.count(uses)

    def on_window(self) -> Requests:
        entity = self.entity
        for name, notes in self.notes.items():
            usage = notes.utilisation
            if turn := usage.close_window(entity.now):
                kind, time, value = turn
                entity.note(name, kind, f"{value:.3g} uses a window", value, time)
            if usage.jolt:
                entity.note(name, usage.jolt, f"{usage.change:+.3g} uses a window", usage.usage)
        if self.settings.utilisation:
            # Only those used so far, or a table's later groups would tell on its earlier rows.
            used = [own for notes in self.notes.values() if (own := notes.utilisation.average)]
            average = sum(used) / max(len(used), 1)
            for name, notes in self.notes.items():
                old, notes.triggers = notes.triggers, notes.utilisation.triggers(average)
                if old.unneeded != notes.triggers.unneeded:
                    entity.look_again(name)
        return ()

    # Postponement

    def task(self, job: JobView, process: ProcessView) -> Task:
        task: Task = job.task
        if self._seldom_used(process) and job.ground == FOREGROUND and job.level > 1:
            return task.cut("unneeded")
        return task

    def hold(self, job: JobView, process: ProcessView) -> Hold | None:
        settings = self.settings
        if not settings.postponement or process.switched:
            return None
        task = self.task(job, process)
        cut = process.in_use and self.entity.settings.while_in_use == "adjust"
        type = "adjust" if cut else task.type
        return (
            too_few_records(type, process, settings)
            or not_rested(job, process, settings, self.entity.now)
            or unneeded(job, self._seldom_used(process))
            or self._links.linked_error(job, process)
            or self.notes[process.name].backoff.hold(type, process)
        )

    def on_held(self, process: ProcessView, job: JobView) -> None:
        self._links.review(process)

    def _seldom_used(self, process: ProcessView) -> bool:
        return self.settings.postponement and self.notes[process.name].triggers.unneeded
