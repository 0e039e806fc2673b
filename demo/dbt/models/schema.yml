version: 2

models:
  - name: stg_customers
    config:
      tags: [contains_pii]
    columns:
      - name: email
        config:
          meta: {data_category: contact}
        data_tests: [not_null]
  - name: invoices
    columns:
      - name: payment_id
        data_tests: [unique]
  - name: payment_scores
    columns:
      - name: score
        data_tests: [not_null]
  - name: newsletter_audience
    config:
      meta:
        processing: {purpose: newsletter, legal_basis: consent}
        owner: Marketing
        data_category: contact
        retention: P1Y
    columns:
      - name: email
        data_tests: [unique]

snapshots:
  - name: customer_history
    columns:
      - name: customer_id
        data_tests: [not_null]

exposures:
  - name: mailing_sync
    type: application
    owner: {name: Marketing}
    depends_on: ["ref('newsletter_audience')"]
    config:
      meta:
        recipient: the mailing provider
        transfer: {country: US, safeguard: standard contractual clauses}
