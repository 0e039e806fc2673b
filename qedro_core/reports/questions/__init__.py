"""`ask`: what the workbook for each owner shows and asks. `output` makes the files."""
