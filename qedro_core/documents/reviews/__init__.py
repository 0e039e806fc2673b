"""What lies in the folder of reviews: the workbooks that owners returned, and approvals."""
