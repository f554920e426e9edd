"""What a process was learning or waiting for, and why, in plain sentences from a run's tables."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
