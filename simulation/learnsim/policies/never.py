"""One training at the end of the warm-up, then nothing."""

from learnsim.policies.rival import GrowingSettings, Rival
from learnsim.scheduling.job import JobView
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths


class NeverSettings(GrowingSettings):
    kind: str = "never"


class Never(Rival):
    Settings = NeverSettings

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        return self.retrain(process) if self.has_grown(process) else self.first_fit(process)

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        """A training that a break cut short was not the one."""
        return self.retrain(process) if ended.outcome == "superseded" else ()
