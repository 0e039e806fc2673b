controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}
sources: events.ndjson
register: register.csv
reviews: reviews
purposes:
  invoicing:
    owner: Billing
    title: {en: Invoicing, de: Rechnungsstellung}
  newsletter:
    owner: CRM
    recipients: [{name: Postfox Inc., role: processor, country: US, contract: signed on 2026-01-15}]
    transfers: {country: US, recipient: Postfox Inc., safeguard: standard contractual clauses}
    retention: {contact: 2y}
    security_measures: [double opt-in, access by role]
