# ACME Finanz GmbH is invented, and so is everything about it.
controller:
  name: ACME Finanz GmbH
  contact: privacy@acme-finanz.example
  address: Musterstraße 1, 60311 Frankfurt am Main
  dpo: dpo@acme-finanz.example

domains: [billing, crm, fraud]

# The mapping. It stands in where a job declares nothing, and never overrides what a job emits.
jobs:
  "acme.billing/*.stg_invoices": &invoicing {purpose: invoicing, legal_basis: contract}
  "acme.billing/*.open_items": *invoicing
  "acme.billing/*": {purpose: dunning, legal_basis: legitimate-interest}
  "crm_daily.sync_customers": {purpose: customer-administration, legal_basis: contract}
  "crm_daily.build_audience": {purpose: newsletter, legal_basis: consent}
  "crm_daily.export_audience":
    purpose: newsletter
    legal_basis: consent
    recipients: the mailing provider (processor)
    transfers: {country: US, recipient: the mailing provider, safeguard: standard contractual clauses}
  "crm_daily.measure_campaigns": {purpose: campaign-analysis, legal_basis: legitimate-interest}
  "crm_erasure.*": {purpose: erasure-requests, legal_basis: legal-obligation}
  "acme.fraud/partner-*": {purpose: partner-screening, legal_basis: legal-obligation}
  "acme.fraud/*":
    purpose: fraud-detection
    legal_basis: legal-obligation
    security_measures: card numbers are tokenised

datasets:
  "warehouse/*_raw.*": {source: true}

# What lineage cannot show about an erasure, and somebody has checked.
erasure:
  checked:
    - code: overwrite-may-be-partial
      subject: acme.fraud/transactions-scored-daily
      reason: The table has no partitions, and the job writes all of it each night.

# What is known of a recipient is said once, however many entries name it.
recipients:
  the mailing provider:
    role: processor
    country: US
    contract: agreement of 2025-03-01
    hosts: mail.vendor.example

# What only a person knows. Some entries are left open on purpose.
purposes:
  customer-administration:
    title: Customer administration
    description: Keeping customers' names and contact details current, so that their contracts can be served.
    owner: CRM team
    recipients: none
    transfers: none
    security_measures: &usual [encryption at rest, access by role]
  newsletter:
    title: Newsletter
    description: Sending the monthly newsletter to customers who asked for it.
    owner: CRM team
    security_measures: *usual
  campaign-analysis:
    title: Campaign analysis
    description: Measuring which newsletters are read.
    owner: CRM team
    legitimate_interest: Spending the marketing budget on what customers want to read.
  erasure-requests:
    title: Erasure requests
    description: Deleting the data of customers who ask for it under Art. 17.
    owner: Data protection office
    art9_condition: legal-claims
    recipients: none
    transfers: none
    security_measures: [four-eyes approval, access by role]
  invoicing:
    title: Customer invoicing
    description: Issuing invoices and matching payments to them.
    owner: Billing team
    recipients: [the print provider (processor), the tax office]
    transfers: none
    security_measures: *usual
  dunning:
    title: Dunning
    description: Reminding customers of overdue invoices, with allowance for hardship.
    owner: Billing team
    legitimate_interest: Collecting debts that are due.
    recipients: the collection agency
    transfers: none
    security_measures: *usual
  fraud-detection:
    title: Fraud detection
    description: Scoring card transactions, so that suspicious ones are reviewed by a person.
    owner: Fraud team
    recipients: the card scheme
    transfers: none
    security_measures: *usual
    dpia: Completed in March 2026.
  partner-screening:
    title: Transaction screening for a partner bank
    description: Screening the partner's card transactions on its instructions.
    owner: Fraud team
    role: processor
    on_behalf_of: [{name: Beispielbank AG, contact: privacy@beispielbank.example}]
    transfers: none
    security_measures: a separate database schema
