"""From a table to a plan for retraining a fleet, and from the fleet's log to what to retrain now."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
