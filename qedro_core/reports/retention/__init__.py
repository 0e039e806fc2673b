"""`ropa --view retention`: the deletion concept, which says how long each kind of data is kept."""
