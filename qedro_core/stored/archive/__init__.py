"""Adds events to an archive: `intake` reads and cuts them down, and `folder` stores what is new."""
