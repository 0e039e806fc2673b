controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}
reviews: reviews
register: vvt.csv
sources: events.ndjson
