"""The live page: a run that is stepped in the browser."""
