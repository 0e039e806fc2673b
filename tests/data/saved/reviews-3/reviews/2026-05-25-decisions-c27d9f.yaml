# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:32.851982Z'
decisions:
- id: db4f863f0
  action: same
  about: entry
  entry:
    title: Fahrzeuge
    owner: Facility
    permanent_id: Q-OGJ4NDAS-XO2W
    is_row: true
    reference: '1'
    purpose: Einsatzplanung
    cells: 60b1ef18
  subject: Fuhrpark
  settles:
  - n6f4aec8c
