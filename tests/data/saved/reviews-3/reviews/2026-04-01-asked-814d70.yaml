# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: qedro ask
date: 2026-04-01
time: '2027-01-01T02:40:32.688963Z'
decisions:
- id: d932c38e5
  action: ask
  subject: Facility
  due: 2026-04-30
- id: d85641cb8
  action: ask
  due: 2026-04-30
