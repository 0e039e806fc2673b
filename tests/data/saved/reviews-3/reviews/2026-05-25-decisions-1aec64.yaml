# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.748721Z'
decisions:
- id: df8f3212c
  action: set
  about: dataset
  subject: wh/invoices
  field: data_category
  values:
  - financial
  settles:
  - c953d9ffaf3a
