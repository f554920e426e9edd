"""Figures. Each is a function that returns a Matplotlib figure; those of one panel also take `ax`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
