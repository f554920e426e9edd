"""All that a plug-in needs, under one name."""

from learnsim.learning.settings import MODELS, NETWORKS
from learnsim.learning.tasks import TECHNIQUES, Steps, Task, Updates
from learnsim.policies.rival import Rival, RivalSettings
from learnsim.policies.settings import POLICIES, PolicySettings
from learnsim.scheduling.job import Hold, Request
from learnsim.scheduling.policy import Policy
from learnsim.settings import Settings
from learnsim.world.column import Column
from learnsim.world.source import SOURCES, Layout, Source, SourceSettings

__all__ = [
    "MODELS",
    "NETWORKS",
    "POLICIES",
    "SOURCES",
    "TECHNIQUES",
    "Column",
    "Hold",
    "Layout",
    "Policy",
    "PolicySettings",
    "Request",
    "Rival",
    "RivalSettings",
    "Settings",
    "Source",
    "SourceSettings",
    "Steps",
    "Task",
    "Updates",
]
