"""The kinds of model that a process can have. Each implements `learnsim.learning.model.Model`."""
