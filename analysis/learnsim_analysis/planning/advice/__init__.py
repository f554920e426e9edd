"""Runs a plan's policy on the log of a real fleet."""
