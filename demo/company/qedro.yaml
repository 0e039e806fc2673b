# The ACME group is invented, and so is everything about it.
language: de
sources: ../lineage-declared
register: VVT.xlsx
reviews: rueckmeldungen
surveys: [warehouse.json]

controllers:
  finanz:
    name: ACME Finanz GmbH
    contact: datenschutz@acme-finanz.example
    address: Musterstraße 1, 60311 Frankfurt am Main
    dpo: dsb@acme-finanz.example
    default: true
  inkasso:
    name: ACME Inkasso GmbH
    contact: datenschutz@acme-inkasso.example
    address: Beispielweg 2, 55116 Mainz
    dpo: dsb@acme-finanz.example

# The jobs report to one namespace, so the config says which of them work for the subsidiary.
jobs:
  "acme.billing/*.dunning_cases": {controller: inkasso}
  "acme.billing/*.hardship_review": {controller: inkasso}

datasets:
  "warehouse/*_raw.*": {source: true}

readers:
  dba: administrator
