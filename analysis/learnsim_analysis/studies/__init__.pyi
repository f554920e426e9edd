from .comparing import compare as compare
from .results.comparison import Comparison as Comparison
from .results.sweep import Sweep as Sweep
from .store.folder import is_sweep as is_sweep
from .sweeping import open_sweep as open_sweep
from .sweeping import sweep as sweep
