# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 3
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.095623+00:00'
entries:
  Gewinnspiel:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Preise verlosen
    data_category:
    - contact
    subject_type:
    - customer
    recipients:
    - none
names:
  Gewinnspiel:
    title: Gewinnspiel
    owner: Facility
    permanent_id: Q-XCENKLT5-D3QJ
    has_permanent_id: true
    is_row: true
    purpose: Preise verlosen
    cells: 9feeecdf
