"""One training at the end of the warm-up, then nothing."""

from learnsim.policies.refit_gains import GROWTH
from learnsim.policies.rival import Rival, RivalSettings
from learnsim.scheduling.job import JobView
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths


class NeverSettings(RivalSettings):
    kind: str = "never"
    until_full: bool = False
    """Also retrain whenever the records have tripled, and for the last time when they fill memory."""


class Never(Rival):
    Settings = NeverSettings

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        memory, seen = process.settings.memory, process.written - self.news(process)
        if self.settings.until_full and 0 < seen < memory and process.written >= min(GROWTH * seen, memory):
            return self.retrain(process)
        return self.first_fit(process)

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        """A training that a break cut short was not the one."""
        return self.retrain(process) if ended.outcome == "superseded" else ()
