from .comparing import compare as compare
from .execution.session import Where as Where
from .results.comparison import Comparison as Comparison
from .results.opening import open_sweep as open_sweep
from .results.sweep import Sweep as Sweep
from .store.folder import is_sweep as is_sweep
from .sweeping import sweep as sweep
