# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 1
by: Officer
date: 2026-10-02
entries:
  newsletter:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - newsletter
    retention:
    - 'contact: 2 years'
    recipients:
    - Postfox Inc. (processor, US)
    transfers:
    - 'US, Postfox Inc.: standard contractual clauses'
    security_measures:
    - access by role
    - double opt-in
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
