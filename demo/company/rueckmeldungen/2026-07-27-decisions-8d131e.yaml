# Decisions, with what the person saw. Leave this file as it is.
# The name is what somebody typed. It is not authenticated.
qedro_decisions: 1
by: Datenschutzbeauftragte
date: 2026-07-27
time: '2027-01-02T12:14:50.640349Z'
decisions:
- id: ded74fb5b
  action: set
  about: entry
  entry:
    title: Bewerbungen
    controller: finanz
    owner: Personal
    id: bewerbungen
    permanent_id: Q-7HIO5A7B-VCAL
    is_row: true
    purpose: Offene Stellen besetzen
    cells: 6a045f0e
  field: retention
  values:
  - 6 Monate nach der Absage
  answer:
    place: 2026-07-27-fragen-personal.xlsx, 'Fragen'!C4
    by: Leitung Personal
    'on': 2026-07-27
  settles:
  - f4ef0f881d9c
- id: d87ffd58d
  action: set
  about: entry
  entry:
    title: Rechnungsstellung
    controller: finanz
    owner: Buchhaltung
    id: rechnungen
    permanent_id: Q-I5GKIZNK-VCAL
    is_row: true
    purpose: Rechnungen stellen und Zahlungen zuordnen
    cells: 59fff00c
  field: recipients
  values:
  - Druckdienstleister
  - Finanzamt
  answer:
    place: 2026-07-27-fragen-buchhaltung.xlsx, 'Fragen'!C4
    by: Leitung Buchhaltung
    'on': 2026-07-27
  settles:
  - 02990e3079fc
