# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 3
by: Officer
date: 2026-05-25
time: '2027-01-01T02:40:33.998476+00:00'
entries:
  invoicing:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Abrechnen
    legal_basis:
    - Vertrag
    - contract
    data_category:
    - contact
    - value: financial
      held_by:
      - wh/invoices
    subject_type:
    - customer
    retention:
    - 10 years
    recipients:
    - Ortelix (AV)
    transfers:
    - none
    security_measures:
    - Verschlüsselung
names:
  invoicing:
    title: invoicing
    owner: Facility
    permanent_id: Q-5FXJR7OT-XO2W
    has_permanent_id: true
    is_row: true
    reference: '3'
    purpose: Abrechnen
    cells: 587a4ff8
