# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.564942Z'
decisions:
- id: d2b949e27
  action: note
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
  values:
  - weiß ich nicht
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Questions'!C5
    by: Team lead
    'on': 2026-04-01
  settles:
  - 1a183421781d
