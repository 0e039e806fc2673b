"""Recipients and systems. Each is one thing, however many entries name it."""
