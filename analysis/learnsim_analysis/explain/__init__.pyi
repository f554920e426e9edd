from .jobs import explain_job as explain_job
from .processes import explain as explain
