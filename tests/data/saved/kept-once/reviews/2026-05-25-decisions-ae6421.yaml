# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.199037Z'
decisions:
- id: d3935927c
  action: set
  about: system
  subject: Lohnwerk
  field: system_provider
  values:
  - Ortelix GmbH
  is_own_wording: true
- id: dd6d01563
  action: set
  about: system
  subject: Lohnwerk
  field: system_place
  values:
  - Deutschland
  is_own_wording: true
