# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 1
by: Officer
date: 2026-04-01
entries:
  newsletter:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - newsletter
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
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - wh/customers
