"""Runs and the events that report them."""
