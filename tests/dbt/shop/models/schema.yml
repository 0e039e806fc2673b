version: 2

sources:
  - name: crm
    config:
      meta: {subject_type: customer}
    tables:
      - name: customers
        identifier: tbl_customers
        config:
          meta: {residency: "NO"}
        columns:
          - name: email
            config:
              meta: {data_category: contact}
      - name: orders
        columns:
          - name: customer_id
            data_tests:
              - relationships:
                  arguments: {to: "source('crm', 'customers')", field: id}

models:
  - name: stg_customers
    config:
      tags: [contains_pii, retention, purpose]
      meta:
        owner: Customer Care
        processing: {purpose: customer-care, legal_basis: contract}
    columns:
      - name: id
        data_tests: [unique]
      - name: email
        data_tests:
          - not_null:
              config: {severity: warn}
  - name: paid_orders
    columns:
      - name: id
        data_tests: [not_null]
  - name: newsletter
    columns:
      - name: email
        data_tests:
          - not_null:
              config: {store_failures: true}
  - name: winback
    columns:
      - name: score
        data_tests: [unique]

exposures:
  - name: mailer
    type: application
    owner: {name: Marketing}
    depends_on: ["ref('newsletter')"]
    config:
      meta: {recipient: the mail service}
