"""The values that invented companies state. There are few of each, so that two statements often agree."""

from collections.abc import Iterable
from random import Random
from typing import Any

PURPOSES = ["invoicing", "dunning-early", "dunning-late", "newsletter", "fraud-detection", "payroll"]
BASES = ["contract", "consent", "legitimate-interest", "legal-obligation"]
CLASSIFICATION = ["data_category", "special_category", "subject_type", "residency", "retention"]
OF_JOBS = ["recipients", "transfers", "security_measures"]

MAILER = {"name": "Mailwing Inc.", "role": "processor", "country": "US"}
PARTNER = {"name": "Partnerbank AG", "contact": "privacy@partnerbank.example"}

IN_TAGS = {
    "data_category": ["contact", "contact", "financial", "location", "health", "criminal-offences", "TBD"],
    "special_category": ["health", "health", "biometric", "none", "helth"],
    "subject_type": ["customer", "customer", "employee", "child", "none", "none"],
    "residency": ["eu", "eu", "us", "frankfurt", "India"],
    "retention": ["P7Y", "7y", "3y", "P30D", "as long as necessary"],
}
"""What a tag, a catalogue or a rule says about a dataset."""

IN_DOCUMENTS: dict[str, list[Any]] = {
    "title": ["Customer care", "Billing", {"en": "Mailings", "de": "Rundschreiben"}, "TBD"],
    "description": ["Sending letters.", {"de": "Konten prüfen.", "fr": "Vérifier les comptes."}, "TODO"],
    "owner": ["Sales", "Sales", "Sales", {"en": "Finance", "de": "Finanzen"}],
    "legal_basis": [*BASES, "Art. 6 Abs. 1 lit. b und c DSGVO", "§ 26 BDSG", "contrct", "none", "TBD"],
    "legitimate_interest": ["Preventing fraud", "none", "TBD"],
    "data_category": ["contact", ["contact", "financial"], "Gesundheitsdaten", "criminal-offences", "none"],
    "special_category": ["health", ["health", "biometric"], "none", "none", "helth"],
    "subject_type": ["customer", ["customer", "employee"], "patient", "none", "TBD"],
    "residency": ["eu", "us", "frankfurt", ["eu", "India"]],
    "retention": [
        *("7y", "3 Jahre", "until consent is withdrawn", "as long as necessary", "none"),
        {"financial": "10y", "contact": "3y"},
        {"contact": "7y"},
        {"health": "as needed", "location": "TBD"},
        {"en": "until the contract ends", "de": "bis Vertragsende"},
    ],
    "recipients": [
        *("the tax office", ["the tax office", "the printer"], "none", "Keiner (EU)", "TBD"),
        [MAILER, "the printer"],
        [MAILER | {"contract": "signed"}],
        [{"name": "Archivo SL", "role": "processor", "country": "ES", "contract": "in negotiation"}],
        [{"name": "Helpdesk Ltd", "role": "third party", "country": "Atlantis"}],
        [{"en": "the bank", "de": "die Bank"}],
    ],
    "transfers": [
        *("none", "none", "US", "USA (SCC), India", "TBD"),
        [{"country": "US", "safeguard": "standard contractual clauses"}],
        [{"country": "US", "recipient": "Mailwing Inc.", "safeguard": "Privacy Shield"}],
        [{"country": "India", "recipient": "Helpdesk Ltd"}, {"country": "CH", "safeguard": "adequacy"}],
    ],
    "security_measures": ["encryption", ["encryption", "access by role"], "none", "TBD"],
    "art9_condition": ["explicit-consent", "Art. 9(2)(h)", ["legal-claims", "public-health"], "none", "odd"],
    "art10_basis": ["§ 25h KWG", "none", "TBD"],
    "joint_controllers": [[PARTNER], [{"name": "Cobrand KG"}], "Cobrand KG", "none"],
    "on_behalf_of": [[PARTNER], [PARTNER | {"representative": "Rep SARL"}], [{"name": "Client AG"}], "none"],
    "role": ["processor", "processor", "controller"],
    "dpia": ["Completed in March 2026.", "not yet", "DPIA-2025-04"],
    "dpia_criteria": [
        {"evaluation": "yes", "large-scale": "yes", "monitoring": "no"},
        {"sensitive-data": "no"},
        ["evaluation", "art35-a"],
        "none",
    ],
    "reference": ["V-1", "007"],
    "introduced": ["2020-01-01", "2030-01-01"],
    "last_changed": ["2026-01-15", "TBD"],
    "ended": ["2025-06-30", "2026-02-15", "2026-06-30", "2030-01-01"],
    "includes": [["dunning-*"], ["invoicing", "Newsletter"], ["payroll"], ["yearly-report"]],
}
"""What a purpose or a declared activity says."""

IN_CELLS = {key: [own for own in values if isinstance(own, str)] for key, values in IN_DOCUMENTS.items()} | {
    "purpose": ["invoicing", "newsletter", "Keeping customers informed", "TBD"],
    "data_category": ["contact", "contact; financial", "Kontaktdaten", "health", "criminal-offences", "none"],
    "retention": ["7y", "3 Jahre", "P30D", "financial: 10y; contact: 3y", "as long as necessary"],
    "recipients": ["the tax office", "the tax office; the printer", "Mailwing Inc.", "none", "TBD"],
    "transfers": ["none", "US", "USA (SCC), India", "US: standard contractual clauses"],
    "joint_controllers": ["Cobrand KG", "Partnerbank AG, privacy@partnerbank.example", "none"],
    "on_behalf_of": ["Client AG", "Partnerbank AG, privacy@partnerbank.example", "none"],
    "dpia_criteria": ["1 and 5", "evaluation; large-scale", "none", "large scale monitoring"],
    "introduced": ["2020-01-01", "01/02/2026"],
    "includes": ["dunning-*", "invoicing; Newsletter", "payroll", "yearly-report"],
}
"""What a person types into a register or a workbook."""

_RARER = {"ended": 0.3, "includes": 0.4, "role": 0.5, "title": 0.5, "on_behalf_of": 0.6}


class Dice(Random):
    def chance(self, share: float) -> bool:
        return self.random() < share

    def some(self, items: Iterable[Any], least: int, most: int) -> list[Any]:
        items = list(items)
        return self.sample(items, min(len(items), self.randint(least, most)))

    def stated(self, values: dict[str, list[Any]], share: float, keys: Iterable[str] = ()) -> dict[str, Any]:
        """A value for about this share of the keys."""
        chosen = [key for key in keys or values if self.chance(share * _RARER.get(key, 1))]
        return {key: self.choice(values[key]) for key in chosen}
