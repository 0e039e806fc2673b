# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 3
by: Officer
date: 2026-05-25
time: '2027-01-01T05:59:07.237413+00:00'
entries:
  Kundenpost:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Briefe versenden
    legal_basis:
    - Art. 6 Abs. 1 lit. f DSGVO
    - legitimate-interest
    data_category:
    - contact
    subject_type:
    - customer
    retention:
    - 3 years
    recipients:
    - Ortelix GmbH
    - Versanddienst
    transfers:
    - Japan (Angemessenheitsbeschluss)
    - 'USA, Talvio Inc.: SCC'
  Lohn:
    controller:
    - Quillfern GmbH
    role:
    - controller
    purpose:
    - Gehälter zahlen
    legal_basis:
    - Art. 6 Abs. 1 lit. b DSGVO
    - contract
    data_category:
    - contact
    subject_type:
    - employee
    retention:
    - 10 years
    recipients:
    - Ortelix (AV)
    transfers:
    - none
names:
  Kundenpost:
    title: Kundenpost
    owner: Vertrieb
    permanent_id: Q-F6MAX5CK-XO2W
    is_row: true
    reference: '2'
    purpose: Briefe versenden
    cells: c44c501d
  Lohn:
    title: Lohn
    owner: Personal
    permanent_id: Q-43KXD2QU-XO2W
    is_row: true
    reference: '1'
    purpose: Gehälter zahlen
    cells: 0aaa4b81
