# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.468329Z'
decisions:
- id: d62aa9cde
  action: reject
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
  - 1 Jahr
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Check and correct'!D29
    by: Team lead
    'on': 2026-04-01
  settles:
  - 78cc3b0c0e0a
  reason: Es gilt die gesetzliche Frist.
