"""One HTML file that tells of a run, a sweep or a comparison, and needs no network."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
