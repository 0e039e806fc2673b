# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.902616Z'
decisions:
- id: df1192107
  action: set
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
  field: retention
  values:
  - 1 Tag
  seen:
  - nach Bedarf
  is_own_wording: true
