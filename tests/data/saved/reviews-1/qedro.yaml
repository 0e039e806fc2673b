controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}
sources: events.ndjson
reviews: reviews

purposes:
  newsletter: {owner: CRM}
  invoicing:
    owner: Billing
