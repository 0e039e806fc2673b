"""`register --update`: a copy of the officer's own file, with what was decided in its cells."""
