# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:32.942080Z'
decisions:
- id: db5643257
  action: set
  about: entry
  entry:
    title: Archiv
    owner: Facility
    permanent_id: Q-BNNMJUNN-XO2W
    is_row: true
    reference: '5'
    purpose: Einsatzplanung
    cells: 1f32f1d1
  field: ended
  values:
  - '2026-03-31'
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Confirm'!C8
    by: Team lead
    'on': 2026-04-01
  settles:
  - 4287de26e30e
- id: df62dada0
  action: set
  about: entry
  entry:
    title: Fahrzeuge
    owner: Facility
    permanent_id: Q-OGJ4NDAS-XO2W
    is_row: true
    reference: '1'
    purpose: Einsatzplanung
    cells: 60b1ef18
  field: recipients
  values:
  - Werkstatt Nord (AV)
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Questions'!C4
    by: Team lead
    'on': 2026-04-01
  settles:
  - 88d5034a0f41
- id: d0fb73a32
  action: set
  about: entry
  entry:
    title: Kantine
    owner: Facility
    permanent_id: Q-DNZGH3GU-XO2W
    is_row: true
    reference: '4'
    purpose: Einsatzplanung
    cells: 38e2b97f
  field: remark
  values:
  - Der Pächter wechselt.
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Confirm'!D7
    by: Team lead
    'on': 2026-04-01
  settles:
  - cc9db2f1ca6b
- id: d7f4a1faf
  action: add
  about: entry
  entry:
    title: Gewinnspiel
    owner: Facility
    permanent_id: Q-XCENKLT5-D3QJ
    has_permanent_id: true
    is_row: true
  fields:
    title:
    - Gewinnspiel
    purpose:
    - Preise verlosen
    subject_type:
    - Kunden
    data_category:
    - Kontaktdaten
    recipients:
    - none
    owner:
    - Facility
  answer:
    place: 2026-04-01-questions-facility.xlsx, 'Anything new'!A4
    by: Team lead
    'on': 2026-04-01
  settles:
  - b13b947eb80d
  - 459f28c088b0
