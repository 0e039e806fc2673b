"""A table of events in a SQL database, read through SQLAlchemy."""
