# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 1
by: Officer
date: 2026-05-02
entries:
  Payroll:
    controller:
    - Quillfern Town
    role:
    - controller
    purpose:
    - Paying staff
    legal_basis:
    - Art. 6(1)(b)
    - contract
    data_category:
    - contact
    special_category:
    - none
    subject_type:
    - employee
    retention:
    - 3 years
    recipients:
    - the bank
    transfers:
    - none
  Payroll (row 4):
    controller:
    - Quillfern Town
    role:
    - controller
    purpose:
    - Paying staff
    legal_basis:
    - Art. 6(1)(b)
    - contract
    data_category:
    - financial
    special_category:
    - none
    subject_type:
    - employee
    retention:
    - 6 years
    recipients:
    - the bank
    transfers:
    - none
  Petitions:
    controller:
    - Quillfern Town
    role:
    - controller
    purpose:
    - Hearing citizens
    legal_basis:
    - Art. 6, par. 1, point e)
    data_category:
    - Name
    - address
    special_category:
    - werden nicht erhoben
    subject_type:
    - Citizens who write to us
    - call us or visit
    retention:
    - 2 years
    recipients:
    - the council
    transfers:
    - none
