# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.178874Z'
decisions:
- id: dafe78eb9
  action: set
  about: recipient
  subject: Ortelix GmbH
  field: recipient_contract
  values:
  - AVV vom 01.02.2025
  is_own_wording: true
- id: d775bf197
  action: set
  about: recipient
  subject: Ortelix GmbH
  field: recipient_country
  values:
  - Deutschland
  is_own_wording: true
