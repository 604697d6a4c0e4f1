"""Replaying a repository's git log: `log` reads it, `following` finds a folder's files in each commit, `schedule` picks
the commits and their times, and `replay` ingests them.
"""
