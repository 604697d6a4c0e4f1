"""Answers as text. Pure functions, shared by the command line and HTTP."""
