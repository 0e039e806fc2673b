# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.217753Z'
decisions:
- id: d616efc00
  action: set
  about: controller
  field: security_measures
  values:
  - Sicherheitskonzept, Version 4
  is_own_wording: true
