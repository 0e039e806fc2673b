"""Builds the record: joins jobs, rows and activities into entries, merges their statements, and checks them.

`build.py` is the way in, and `record.py` the result.
"""
