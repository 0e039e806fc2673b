# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.048761Z'
decisions:
- id: d35f0aec4
  action: join
  about: entry
  entry:
    title: Kundenpost
    owner: Facility
    permanent_id: Q-F6MAX5CK-XO2W
    is_row: true
    reference: '2'
    purpose: Kunden informieren
    cells: d029eb5b
  subject: newsletter
  settles:
  - 36f6e4c99dbe
