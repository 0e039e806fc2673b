# An approval of these entries, with the content that they had. Leave it as it is.
# The name is what somebody typed. It is not authenticated.
qedro_approval: 2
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
    - financial
    special_category:
    - none
    subject_type:
    - employee
    retention:
    - 'contact: 3 years'
    - 'financial: 6 years'
    recipients:
    - the bank
    transfers:
    - none
    security_measures:
    - encryption
  Petitions:
    controller:
    - Quillfern Town
    role:
    - controller
    purpose:
    - Hearing citizens
    legal_basis:
    - Art. 6, par. 1, point e)
    - public-task
    data_category:
    - Name, address, health data (scope to be confirmed)
    special_category:
    - none
    subject_type:
    - Citizens who write to us, call us or visit
    retention:
    - 2 years
    recipients:
    - the council
    - the printer (to be confirmed)
    transfers:
    - No (the notice is published across the EU)
    security_measures:
    - locked cabinet
