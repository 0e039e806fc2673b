# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.237413Z'
decisions:
- id: d5343034f
  action: approve
  about: controller
  field: security_measures
  values:
  - Sicherheitskonzept, Version 4
