# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.157192Z'
decisions:
- id: d3acb90e3
  action: set
  about: recipient
  subject: Ortelix GmbH
  field: recipient_other_names
  values:
  - Ortelix (AV)
  settles:
  - fc2c4af1badc
- id: d3acb90e3
  action: set
  about: recipient
  subject: Ortelix GmbH
  field: recipient_role
  values:
  - processor
  settles:
  - fc2c4af1badc
- id: dd82ee3f0
  action: keep
  about: system
  subject: Kartei
  settles:
  - 88e5be3e5af8
- id: dd82ee3f0
  action: keep
  about: system
  subject: Lohnwerk
  settles:
  - e6c4815ad9e3
