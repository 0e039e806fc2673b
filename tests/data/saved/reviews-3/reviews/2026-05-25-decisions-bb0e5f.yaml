# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.853813Z'
decisions:
- id: d9e0e9094
  action: set
  about: entry
  entry:
    title: invoicing
    owner: Facility
    permanent_id: Q-5FXJR7OT-XO2W
    has_permanent_id: true
    is_row: true
    reference: '3'
    purpose: Abrechnen
    cells: 587a4ff8
  field: retention
  values:
  - 10 Jahre
  seen:
  - 3 Jahre
  is_own_wording: true
