controller: {name: Quillfern Town, contact: privacy@quillfern.example}
register: register.csv
reviews: reviews
