from .advice.advising import advise as advise
from .advice.simulated import simulated_log as simulated_log
from .planner import Plan as Plan
from .planner import plan as plan
from .sample import sample_fleet as sample_fleet
from .sample import sample_table as sample_table
