"""`ropa --view status`: how the record stands, on two pages for management."""
