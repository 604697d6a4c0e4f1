"""Accounting for the text of a repository that gave no lineage, so that no answer takes not seeing for absence.

`file_kinds` tells prose and data from files that may use tables. `scanning` reduces such text to a passage, with
`sql_uses` for the SQL in it. `leftovers` finds the text that a reader passed over, and `guesses` the tables whose
database was guessed. `account` lists what became of every file, and `holding` keeps the lineage of a file that can no
longer be read.
"""
