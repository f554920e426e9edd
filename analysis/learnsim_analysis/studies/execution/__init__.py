"""Does the runs of a study: in this process, in worker processes, or on a cluster."""
