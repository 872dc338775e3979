"""Learn local-search heuristics for problems over bits, compare them fairly, and solve with them.

The public API is listed in `__init__.pyi`. Each name loads on first use, so that a command pays only
for the libraries it needs.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
