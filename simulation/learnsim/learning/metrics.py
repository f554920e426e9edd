"""The measures by which a run is scored. Each is built from a loss for each use."""

from typing import Literal, NamedTuple

MetricName = Literal["spreads", "mae", "rmse", "mape", "log_loss", "auc"]

IN_SPREADS, ABSOLUTE, SQUARED, RELATIVE, LOG_LOSS = range(5)
"""The losses."""


class Metric(NamedTuple):
    words: str
    loss: int
    higher_is_better: bool = False
    """Its score is then no mean of the losses, which only stand in for it."""

    def score(self, mean_loss: float) -> float:
        return float(mean_loss**0.5 if self.loss == SQUARED else mean_loss)

    def suits(self, is_class: bool) -> bool:
        return self.loss == IN_SPREADS or (self.loss == LOG_LOSS) == is_class


METRICS = {
    "spreads": Metric("weighted error", IN_SPREADS),
    "mae": Metric("mean absolute error", ABSOLUTE),
    "rmse": Metric("root mean squared error", SQUARED),
    "mape": Metric("mean absolute percentage error", RELATIVE),
    "log_loss": Metric("log loss", LOG_LOSS),
    "auc": Metric("area under the ROC curve", LOG_LOSS, higher_is_better=True),
}
