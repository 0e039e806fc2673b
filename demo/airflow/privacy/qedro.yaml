controller:
  name: ACME Finanz GmbH
  contact: privacy@acme-finanz.example
register: register.csv
reviews: returned
