name: gdpr
version: "1"
description: Terms for the record under Regulation (EU) 2016/679.
# An alias that ends in * also stands for every longer word that starts with it.
terms:
  purpose:
    description: Why the data is processed.
    art30_item: b
  legal_basis:
    description: The ground under Art. 6(1).
    closed: true
    values:
      consent:
        means: Art. 6(1)(a)
        label: {en: consent, de: Einwilligung, fr: consentement}
      contract:
        means: Art. 6(1)(b)
        label: {en: performance of a contract, de: Erfüllung eines Vertrags, fr: "exécution d'un contrat"}
      legal-obligation:
        means: Art. 6(1)(c)
        label: {en: legal obligation, de: rechtliche Verpflichtung, fr: obligation légale}
      vital-interests:
        means: Art. 6(1)(d)
        label: {en: vital interests, de: lebenswichtige Interessen, fr: sauvegarde des intérêts vitaux}
      public-task:
        means: Art. 6(1)(e)
        label: {en: task in the public interest, de: Aufgabe im öffentlichen Interesse, fr: "mission d'intérêt public"}
      legitimate-interest:
        means: Art. 6(1)(f)
        label: {en: legitimate interests, de: berechtigte Interessen, fr: intérêts légitimes}
  data_category:
    description: The kind of personal data, such as contact or financial.
    art30_item: c
    values:
      criminal-offences:
        means: "Data about criminal convictions and offences, which Art. 10 covers"
        label: {en: criminal convictions and offences, de: strafrechtliche Verurteilungen und Straftaten, fr: condamnations pénales et infractions}
        aliases: [criminal, Straftaten, Vorstrafen, Führungszeugnis, strafrechtliche, condamnations, casier judiciaire]
      contact: {label: {en: contact details, de: Kontaktdaten, fr: coordonnées}}
      identification: {label: {en: identification data, de: Identifikationsdaten, fr: "données d'identification"}}
      identity: {label: {en: identity data, de: Identitätsdaten, fr: "données d'identité"}}
      financial: {label: {en: financial data, de: Finanzdaten, fr: données financières}}
      payment: {label: {en: payment data, de: Zahlungsdaten, fr: données de paiement}}
      transaction: {label: {en: transaction data, de: Transaktionsdaten, fr: données de transaction}}
      contract: {label: {en: contract data, de: Vertragsdaten, fr: données contractuelles}}
      behavioural: {label: {en: behavioural data, de: Verhaltensdaten, fr: données comportementales}}
      usage: {label: {en: usage data, de: Nutzungsdaten, fr: "données d'utilisation"}}
      location: {label: {en: location data, de: Standortdaten, fr: données de localisation}}
      employment: {label: {en: employment data, de: Beschäftigtendaten, fr: "données relatives à l'emploi"}}
      communication: {label: {en: communications data, de: Kommunikationsdaten, fr: données de communication}}
      device: {label: {en: device data, de: Gerätedaten, fr: "données relatives à l'appareil"}}
      demographic: {label: {en: demographic data, de: demografische Daten, fr: données démographiques}}
      preference: {label: {en: preferences, de: Präferenzen, fr: préférences}}
      consent: {label: {en: records of consent, de: Einwilligungsnachweise, fr: preuves du consentement}}
      image: {label: {en: images, de: Bilddaten, fr: images}}
      credentials: {label: {en: credentials, de: Zugangsdaten, fr: identifiants de connexion}}
  special_category:
    description: The kinds of data that Art. 9(1) singles out.
    closed: true
    art30_item: c
    values:
      racial-or-ethnic-origin:
        means: Data that reveals racial or ethnic origin
        label: {en: racial or ethnic origin, de: rassische und ethnische Herkunft, fr: origine raciale ou ethnique}
        aliases: [race, racial, ethnic*, ethnische*, rassische*, ethnique*, raciale*]
      political-opinions:
        means: Data that reveals political opinions
        label: {en: political opinions, de: politische Meinungen, fr: opinions politiques}
        aliases: [political opinion, politische Meinung, Parteizugehörigkeit, opinion politique]
      religious-or-philosophical-beliefs:
        means: Data that reveals religious or philosophical beliefs
        label: {en: religious or philosophical beliefs, de: religiöse oder weltanschauliche Überzeugungen, fr: convictions religieuses ou philosophiques}
        aliases: [religi*, philosophical beliefs, Konfession*, Weltanschau*, Kirchensteuer*]
      trade-union-membership:
        means: Data that reveals membership of a trade union
        label: {en: trade union membership, de: Gewerkschaftszugehörigkeit, fr: appartenance syndicale}
        aliases: [trade union, union membership, Gewerkschaft*, syndical*]
      genetic:
        means: Genetic data
        label: {en: genetic data, de: genetische Daten, fr: données génétiques}
        aliases: [genetische*, génétique*]
      biometric:
        means: Biometric data used to identify a person
        label: {en: biometric data, de: biometrische Daten, fr: données biométriques}
        aliases: [biometri*]
      health:
        means: Data about health
        label: {en: data concerning health, de: Gesundheitsdaten, fr: données concernant la santé}
        aliases: [medical, disability, sick leave, diagnoses, Gesundheit*, Krankheit*, Krankmeldung*, Arbeitsunfähigkeit*, Schwerbehinder*, Behinderung*, Diagnosen, santé, médical*, handicap, maladie*]
      sex-life-or-orientation:
        means: Data about sex life or sexual orientation
        label: {en: sex life or sexual orientation, de: Daten zum Sexualleben oder der sexuellen Orientierung, fr: vie sexuelle ou orientation sexuelle}
        aliases: [sex life, sexual orientation, Sexualleben, sexuelle*]
  art9_condition:
    description: The condition under Art. 9(2) for processing a special category.
    closed: true
    values:
      explicit-consent:
        means: Art. 9(2)(a)
        label: {en: explicit consent, de: ausdrückliche Einwilligung, fr: consentement explicite}
      employment-and-social-security:
        means: Art. 9(2)(b)
        label: {en: employment and social security law, de: Arbeitsrecht und Sozialschutz, fr: droit du travail et protection sociale}
      vital-interests:
        means: Art. 9(2)(c)
        label: {en: vital interests, de: lebenswichtige Interessen, fr: sauvegarde des intérêts vitaux}
      not-for-profit-body:
        means: Art. 9(2)(d)
        label: {en: not-for-profit body, de: Organisation ohne Gewinnerzielungsabsicht, fr: organisme à but non lucratif}
      made-public-by-subject:
        means: Art. 9(2)(e)
        label: {en: manifestly made public, de: offensichtlich öffentlich gemacht, fr: manifestement rendues publiques}
      legal-claims:
        means: Art. 9(2)(f)
        label: {en: legal claims, de: Rechtsansprüche, fr: droit en justice}
      substantial-public-interest:
        means: Art. 9(2)(g)
        label: {en: substantial public interest, de: erhebliches öffentliches Interesse, fr: intérêt public important}
      health-or-social-care:
        means: Art. 9(2)(h)
        label: {en: health or social care, de: Gesundheitsvorsorge oder Behandlung, fr: médecine préventive ou prise en charge sanitaire}
      public-health:
        means: Art. 9(2)(i)
        label: {en: public health, de: öffentliche Gesundheit, fr: santé publique}
      archiving-research-statistics:
        means: Art. 9(2)(j)
        label: {en: "archiving, research or statistics", de: "Archiv-, Forschungs- oder statistische Zwecke", fr: "archives, recherche ou statistiques"}
  subject_type:
    description: Whose data it is, such as customer or employee.
    art30_item: c
    values:
      none: The dataset holds no personal data
      customer: {label: {en: customers, de: Kunden, fr: clients}, aliases: [client, Kunde, Kundin*, Käufer*, Mandant*, clientèle]}
      employee:
        label: {en: employees, de: Beschäftigte, fr: salariés}
        aliases: [staff, workers, Mitarbeite*, Beschäftigte*, Arbeitnehmer*, Bedienstete*, salarié*, employé*, personnel]
      applicant: {label: {en: applicants, de: Bewerber, fr: candidats}, aliases: [candidate*, Bewerbe*, candidat*]}
      prospect: {label: {en: prospects, de: Interessenten, fr: prospects}}
      supplier: {label: {en: suppliers, de: Lieferanten, fr: fournisseurs}}
      partner: {label: {en: business partners, de: Geschäftspartner, fr: partenaires}}
      visitor: {label: {en: visitors, de: Besucher, fr: visiteurs}}
      user: {label: {en: users, de: Nutzer, fr: utilisateurs}}
      member: {label: {en: members, de: Mitglieder, fr: membres}}
      subscriber: {label: {en: subscribers, de: Abonnenten, fr: abonnés}}
      cardholder: {label: {en: cardholders, de: Karteninhaber, fr: titulaires de carte}}
      patient: {label: {en: patients, de: Patienten, fr: patients}}
      child: {label: {en: children, de: Kinder, fr: enfants}, aliases: [minors, pupils, Minderjährige*, Schüler*, mineurs, élèves]}
      student: {label: {en: students, de: Studierende, fr: étudiants}}
  retention:
    description: How long the data is kept, such as 7y or P7Y.
    art30_item: f
  residency:
    description: Where the data sits. It does not say whether a transfer takes place.
    art30_item: e
    values:
      eu: {means: the European Union, eea: true}
      eea:
        means: the European Economic Area
        eea: true
        label: {en: European Economic Area, de: Europäischer Wirtschaftsraum, fr: Espace économique européen}
      at: {means: Austria, eea: true}
      be: {means: Belgium, eea: true}
      bg: {means: Bulgaria, eea: true}
      hr: {means: Croatia, eea: true}
      cy: {means: Cyprus, eea: true}
      cz: {means: Czechia, eea: true}
      dk: {means: Denmark, eea: true}
      ee: {means: Estonia, eea: true}
      fi: {means: Finland, eea: true}
      fr: {means: France, eea: true}
      de: {means: Germany, eea: true}
      gr: {means: Greece, eea: true}
      hu: {means: Hungary, eea: true}
      ie: {means: Ireland, eea: true}
      it: {means: Italy, eea: true}
      lv: {means: Latvia, eea: true}
      lt: {means: Lithuania, eea: true}
      lu: {means: Luxembourg, eea: true}
      mt: {means: Malta, eea: true}
      nl: {means: the Netherlands, eea: true}
      pl: {means: Poland, eea: true}
      pt: {means: Portugal, eea: true}
      ro: {means: Romania, eea: true}
      sk: {means: Slovakia, eea: true}
      si: {means: Slovenia, eea: true}
      es: {means: Spain, eea: true}
      se: {means: Sweden, eea: true}
      is: {means: Iceland, eea: true}
      li: {means: Liechtenstein, eea: true}
      no: {means: Norway, eea: true}
      ch: {means: Switzerland, eea: false}
      uk: {means: the United Kingdom, eea: false}
      gb: {means: the United Kingdom, eea: false}
      us: {means: the United States, eea: false}
      usa: {means: the United States, eea: false}
      global: {means: anywhere in the world, eea: false, label: {en: worldwide, de: weltweit, fr: monde entier}}
