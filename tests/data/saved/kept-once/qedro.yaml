language: de
controller: {name: Quillfern GmbH, contact: privacy@quillfern.example}
register: vvt.csv
recipients: list.csv
reviews: reviews
