# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.802572Z'
decisions:
- id: da35cf7b6
  action: explain
  about: entry
  entry:
    title: Kantine
    owner: Facility
    permanent_id: Q-DNZGH3GU-XO2W
    has_permanent_id: true
    is_row: true
    reference: '4'
    purpose: Einsatzplanung
    cells: 38e2b97f
  field: recipients
  code: no-recipients
  reason: Der Pächter steht noch nicht fest.
