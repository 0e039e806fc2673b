controller:
  name: ACME Finanz GmbH
  contact: privacy@acme-finanz.example
tags:
  contains_pii: personal
