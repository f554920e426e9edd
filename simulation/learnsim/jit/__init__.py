"""Compiling with Numba."""
