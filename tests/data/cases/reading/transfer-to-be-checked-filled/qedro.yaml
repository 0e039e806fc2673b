controller: {name: Tannwald GmbH, contact: dsb@tannwald.example}
register: vvt.csv
