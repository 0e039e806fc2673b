"""What users keep: written reports, workbooks of questions, approvals, archives and seals."""
