"""`lookup`: the fact sheet for a breach, and the worksheet for an access request."""
