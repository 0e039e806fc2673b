"""Adds events to an archive: `intake` has them read and cut down, and `folder` stores what is new."""
