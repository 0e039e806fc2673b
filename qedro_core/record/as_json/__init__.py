"""The shapes in which the JSON gives the record. They are written from the merged statements."""
