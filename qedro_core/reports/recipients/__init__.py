"""`ropa --view recipients`: who gets personal data, for what, and under which contract."""
