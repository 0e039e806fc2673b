"""A seal: a record together with everything that it was built from, as a BagIt bag in a zip file."""
