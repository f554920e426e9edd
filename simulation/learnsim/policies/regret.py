"""A retraining of the process with most weighted error since its last one.

After RALF (Wooders et al., "Accuracy-Aware Scheduling for Feature Store Maintenance", VLDB 2024).
"""

from learnsim.policies.rival import WhenFree
from learnsim.scheduling.job import JobView
from learnsim.scheduling.policy import Requests
from learnsim.scheduling.views import Ended, ProcessView, Truths


class Regret(WhenFree):
    def on_start(self) -> None:
        super().on_start()
        self._regret = dict.fromkeys(self.entity.processes, 0.0)

    def place(self, process: ProcessView) -> float:
        return -self._regret[process.name]

    def on_truths(self, process: ProcessView, truths: Truths) -> Requests:
        known = [error for error in truths.errors.tolist() if error == error]
        self._regret[process.name] += self.weights[truths.level] * sum(known)
        return self._move(process)

    def on_job_end(self, process: ProcessView, job: JobView, ended: Ended) -> Requests:
        """The old network answered until now, so its errors during the job go with it."""
        if ended.outcome != "superseded":
            self._regret[process.name] = 0.0
        return self._move(process)

    def _move(self, process: ProcessView) -> Requests:
        if self.news(process):
            self.put(process.name, self.place(process))
        return ()
