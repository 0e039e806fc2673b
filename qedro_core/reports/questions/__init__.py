"""`ask`: what the workbook for each owner shows and asks. `stored` makes the files."""
