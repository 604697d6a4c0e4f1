"""Procedural SQL: routines, blocks, variables, cursors, dynamic SQL and calls."""
