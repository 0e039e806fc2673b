# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.657174Z'
decisions:
- id: d884ca162
  action: check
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
  subject: nach Bedarf
  field: retention
