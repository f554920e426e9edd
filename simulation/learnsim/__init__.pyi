from .entity.model import Entity as Entity
from .entity.simulate import simulate as simulate
from .errors import InputError as InputError
from .results.opening import open_run as open_run
from .results.run import Run as Run
from .scenario.loading import load as load
from .scenario.scenario import Scenario as Scenario
