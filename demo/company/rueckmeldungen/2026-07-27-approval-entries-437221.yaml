# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 3
by: Datenschutzbeauftragte
date: 2026-07-27
time: '2027-01-02T12:14:50.736718+00:00'
entries:
  finanz/kunden:
    controller:
    - ACME Finanz GmbH
    role:
    - controller
    purpose:
    - Namen und Kontaktdaten der Kunden aktuell halten
    - value: customer-administration
      emitted: true
      held_by:
      - acme.crm/crm_daily.sync_customers
    legal_basis:
    - Art. 6 Abs. 1 lit. b DSGVO
    - contract
    recipients:
    - none
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    unexplained_readers:
    - 'werbeagentur: crm_curated.customers'
    data_category:
    - value: contact
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
    - value: identification
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
    retention:
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
    - value: 'identification: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_raw.contacts
  finanz/newsletter:
    controller:
    - ACME Finanz GmbH
    role:
    - controller
    purpose:
    - Den monatlichen Newsletter versenden
    legal_basis:
    - Art. 6 Abs. 1 lit. a DSGVO
    - consent
    recipients:
    - Versanddienstleister
    transfers:
    - USA (Standardvertragsklauseln)
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    outside_hosts:
    - value: sftp://mail.vendor.example
      emitted: true
      held_by:
      - acme.crm/crm_daily.export_audience
    unexplained_readers:
    - 'werbeagentur: crm_curated.customers'
    data_category:
    - value: contact
      emitted: true
      held_by:
      - sftp://mail.vendor.example/audience.csv
      - warehouse/crm_curated.customers
      - warehouse/crm_curated.newsletter_audience
      - warehouse/crm_raw.newsletter_consents
    - value: identification
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - sftp://mail.vendor.example/audience.csv
      - warehouse/crm_curated.customers
      - warehouse/crm_curated.newsletter_audience
      - warehouse/crm_raw.newsletter_consents
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_curated.newsletter_audience
      - warehouse/crm_raw.newsletter_consents
    - value: us
      emitted: true
      held_by:
      - sftp://mail.vendor.example/audience.csv
    retention:
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/crm_curated.newsletter_audience
      - warehouse/crm_raw.newsletter_consents
    - value: 'contact: 30 days'
      emitted: true
      held_by:
      - sftp://mail.vendor.example/audience.csv
    - value: 'identification: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
  finanz/kampagnen:
    controller:
    - ACME Finanz GmbH
    role:
    - controller
    purpose:
    - Messen, welche Newsletter gelesen werden
    - value: campaign-analysis
      emitted: true
      held_by:
      - acme.crm/crm_daily.measure_campaigns
    legal_basis:
    - Art. 6 Abs. 1 lit. f DSGVO
    - legitimate-interest
    legitimate_interest:
    - Das Werbebudget für Themen ausgeben, die Kunden lesen
    recipients:
    - none
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    unexplained_readers:
    - 'werbeagentur: crm_curated.campaign_results'
    data_category:
    - value: behavioural
      emitted: true
      held_by:
      - warehouse/crm_curated.campaign_results
    - value: contact
      emitted: true
      held_by:
      - warehouse/crm_curated.newsletter_audience
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - warehouse/crm_curated.campaign_results
      - warehouse/crm_curated.newsletter_audience
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/crm_curated.campaign_results
      - warehouse/crm_curated.newsletter_audience
    retention:
    - value: 'behavioural: until no longer needed'
      emitted: true
      held_by:
      - warehouse/crm_curated.campaign_results
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.newsletter_audience
  inkasso/mahnwesen:
    controller:
    - ACME Inkasso GmbH
    role:
    - controller
    purpose:
    - An überfällige Rechnungen erinnern
    - value: dunning
      emitted: true
      held_by:
      - acme.billing/model.billing.dunning_cases
    legal_basis:
    - Art. 6 Abs. 1 lit. f DSGVO
    - legitimate-interest
    legitimate_interest:
    - Fällige Forderungen einziehen
    recipients:
    - Amtsgericht
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    unexplained_readers:
    - 'werbeagentur: crm_curated.customers'
    data_category:
    - value: contact
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
      - warehouse/crm_curated.customers
    - value: financial
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
      - warehouse/billing_curated.open_items
    - value: identification
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
      - warehouse/billing_curated.open_items
      - warehouse/crm_curated.customers
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
      - warehouse/billing_curated.open_items
      - warehouse/crm_curated.customers
    retention:
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    - value: 'contact: 6 years'
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
    - value: 'financial: 10 years'
      emitted: true
      held_by:
      - warehouse/billing_curated.open_items
    - value: 'financial: 6 years'
      emitted: true
      held_by:
      - warehouse/billing_curated.dunning_cases
    - value: 'identification: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
  finanz/betrug:
    controller:
    - ACME Finanz GmbH
    role:
    - controller
    purpose:
    - Kartenumsätze bewerten, damit ein Mensch die auffälligen prüft
    - value: fraud-detection
      emitted: true
      held_by:
      - acme.fraud/transactions-cleaned-daily
      - acme.fraud/transactions-scored-daily
    legal_basis:
    - Art. 6 Abs. 1 lit. c DSGVO
    - legal-obligation
    recipients:
    - Kartenorganisation
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    unexplained_readers:
    - 'werbeagentur: crm_curated.customers'
    data_category:
    - value: behavioural
      emitted: true
      held_by:
      - warehouse/fraud_curated.transactions_scored
    - value: contact
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    - value: financial
      emitted: true
      held_by:
      - warehouse/fraud_curated.transactions
      - warehouse/fraud_curated.transactions_scored
      - warehouse/fraud_raw.transactions
    - value: identification
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/fraud_curated.transactions
      - warehouse/fraud_curated.transactions_scored
      - warehouse/fraud_raw.transactions
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
      - warehouse/fraud_curated.transactions
      - warehouse/fraud_curated.transactions_scored
      - warehouse/fraud_raw.transactions
    retention:
    - value: 'behavioural: 5 years'
      emitted: true
      held_by:
      - warehouse/fraud_curated.transactions_scored
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
    - value: 'financial: 5 years'
      emitted: true
      held_by:
      - warehouse/fraud_curated.transactions
      - warehouse/fraud_curated.transactions_scored
      - warehouse/fraud_raw.transactions
    - value: 'identification: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_curated.customers
  finanz/partner:
    controller:
    - ACME Finanz GmbH
    role:
    - processor
    purpose:
    - Kartenumsätze der Partnerbank nach deren Weisung prüfen
    - value: partner-screening
      emitted: true
      held_by:
      - acme.fraud/partner-screening-daily
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    on_behalf_of:
    - Beispielbank AG, datenschutz@beispielbank.example
    description:
    - Abgleich mit Betrugsmustern
    legal_basis:
    - value: legal-obligation
      emitted: true
      held_by:
      - acme.fraud/partner-screening-daily
    data_category:
    - value: financial
      emitted: true
      held_by:
      - warehouse/fraud_curated.partner_alerts
      - warehouse/fraud_raw.partner_transactions
    subject_type:
    - value: partner's customer
      emitted: true
      held_by:
      - warehouse/fraud_curated.partner_alerts
      - warehouse/fraud_raw.partner_transactions
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/fraud_curated.partner_alerts
      - warehouse/fraud_raw.partner_transactions
    retention:
    - value: 'financial: 90 days'
      emitted: true
      held_by:
      - warehouse/fraud_curated.partner_alerts
      - warehouse/fraud_raw.partner_transactions
  finanz/loeschung:
    controller:
    - ACME Finanz GmbH
    role:
    - controller
    purpose:
    - Daten von Kunden löschen, die es verlangen
    - value: erasure-requests
      emitted: true
      held_by:
      - acme.crm/crm_erasure.erase_contacts
      - acme.crm/crm_erasure.erase_hardship_notes
    legal_basis:
    - Art. 6 Abs. 1 lit. c DSGVO
    - legal-obligation
    art9_condition:
    - Art. 9 Abs. 2 lit. f DSGVO
    recipients:
    - none
    transfers:
    - none
    security_measures:
    - Verschlüsselung
    - Zugriff nach Rolle
    special_category:
    - value: health
      emitted: true
      held_by:
      - warehouse/billing_raw.hardship_notes
    subject_type:
    - value: customer
      emitted: true
      held_by:
      - warehouse/billing_raw.hardship_notes
      - warehouse/crm_raw.contacts
    residency:
    - value: eu
      emitted: true
      held_by:
      - warehouse/billing_raw.hardship_notes
      - warehouse/crm_raw.contacts
    retention:
    - value: 'contact: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_raw.contacts
    - value: 'health: 2 years'
      emitted: true
      held_by:
      - warehouse/billing_raw.hardship_notes
    - value: 'identification: 3 years'
      emitted: true
      held_by:
      - warehouse/crm_raw.contacts
    data_category:
    - value: contact
      emitted: true
      held_by:
      - warehouse/crm_raw.contacts
    - value: identification
      emitted: true
      held_by:
      - warehouse/crm_raw.contacts
names:
  finanz/kunden:
    title: Kundenverwaltung
    controller: finanz
    owner: Vertrieb
    id: kunden
    permanent_id: Q-B6Y4AMJM-VCAL
    is_row: true
    purpose: Namen und Kontaktdaten der Kunden aktuell halten
    cells: 045e3664
  finanz/newsletter:
    title: Newsletter
    controller: finanz
    owner: Vertrieb
    id: newsletter
    permanent_id: Q-JBY2CNXM-VCAL
    is_row: true
    purpose: Den monatlichen Newsletter versenden
    cells: a8e34c55
  finanz/kampagnen:
    title: Kampagnenauswertung
    controller: finanz
    owner: Vertrieb
    id: kampagnen
    permanent_id: Q-V2OXUMNZ-VCAL
    is_row: true
    purpose: Messen, welche Newsletter gelesen werden
    cells: adf5c4d7
  inkasso/mahnwesen:
    title: Mahnwesen
    controller: inkasso
    owner: Forderungsmanagement
    id: mahnwesen
    permanent_id: Q-CNSXHCFH-WQ3T
    is_row: true
    purpose: An überfällige Rechnungen erinnern
    cells: '32068277'
  finanz/betrug:
    title: Betrugserkennung
    controller: finanz
    owner: Risiko
    id: betrug
    permanent_id: Q-ARC2WZJU-VCAL
    is_row: true
    purpose: Kartenumsätze bewerten, damit ein Mensch die auffälligen prüft
    cells: cae23d26
  finanz/partner:
    title: Umsatzprüfung für eine Partnerbank
    controller: finanz
    owner: Risiko
    id: partner
    permanent_id: Q-36CG7BXF-VCAL
    is_row: true
    purpose: Kartenumsätze der Partnerbank nach deren Weisung prüfen
    cells: 3e810114
  finanz/loeschung:
    title: Löschanträge
    controller: finanz
    owner: Datenschutz
    id: loeschung
    permanent_id: Q-PA5IZXP3-VCAL
    is_row: true
    purpose: Daten von Kunden löschen, die es verlangen
    cells: e019b16d
