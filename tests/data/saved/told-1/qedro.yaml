controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}
sources: events.ndjson
quiet_after: never
register: register.csv
reviews: reviews
notify: {officer: dpo@quillfern.example}
owners:
  CRM: {address: crm@quillfern.example, language: de}
  Billing: $HOOK
