# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 3
by: Officer
date: 2026-04-01
time: '2027-01-02T10:08:16.666878+00:00'
entries:
  invoicing:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Getting paid
    transfers:
    - none
    legal_basis:
    - value: contract
      emitted: true
      held_by:
      - qf.billing/invoices
    data_category:
    - value: contact
      emitted: true
      held_by:
      - wh/customers
  newsletter:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Telling customers of offers
    transfers:
    - none
    legal_basis:
    - value: consent
      emitted: true
      held_by:
      - qf.billing/mail
    data_category:
    - value: contact
      emitted: true
      held_by:
      - wh/customers
names:
  invoicing:
    title: invoicing
    owner: Billing
    permanent_id: Q-5FXJR7OT-XO2W
    is_row: true
    purpose: Getting paid
    cells: f89b3d9b
  newsletter:
    title: newsletter
    owner: CRM
    permanent_id: Q-JBY2CNXM-XO2W
    is_row: true
    purpose: Telling customers of offers
    cells: 60ea211d
