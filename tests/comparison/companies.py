"""A small invented company: its events, config, declared activities and register, all from a seed."""

import csv
import json
from pathlib import Path
from typing import Any

import yaml
from invented_events import GLUE, change_a_job, events_of, invent_jobs
from invented_values import CLASSIFICATION, IN_CELLS, IN_DOCUMENTS, IN_TAGS, OF_JOBS, PURPOSES, Dice
from openpyxl import Workbook

Entry = dict[str, Any]

_ROW_NAMES = ["Invoicing", "Newsletter", "Newsletters", "Fraud detection", "Payroll", "Mahnwesen", "Visitors"]
_FURTHER = {"Software": ["LedgerPro", "Mailwing"], "Who to ask": ["Ada", "#REF!"]}
_COLUMNS = IN_CELLS | _FURTHER | {"safeguard": ["SCC", "no"], "transfer_recipient": ["Mailwing Inc."]}
_HEADINGS = {"dpia_criteria": "DPIA criteria", "transfer_recipient": "Names of recipients in third countries"}
_OF_AN_ACTIVITY = {
    "domain": ["sales"],
    "model": ["hosted assistant"],
    "inputs": [["chats"]],
    "note": ["By hand."],
}
_OF_A_CONTROLLER = {
    "contact": ["privacy@quillfern.example", "privacy@quillfern.example", "TBD"],
    "address": ["Musterweg 1, Mainz"],
    "dpo": ["dpo@quillfern.example"],
    "representative": ["Rep SARL"],
    "joint_controllers": [["Cobrand KG"], ["Cobrand KG, privacy@cobrand.example"]],
}
_NAMING = ("same_as", "distinct_from")
_TAG_MEANINGS = {
    "pii=email": {"data_category": "contact"},
    "contains_pii=true": "personal",
    "customer_data": {"subject_type": "customer", "retention": "3y"},
    "sensitivity=*": {"special_category": "health", "residency": "us"},
    "nightly": None,
}
_TERMS = {
    "special_category": {"values": {"health": {"aliases": ["AU-Bescheinigung"]}}},
    "data_category": {"values": {"card-data": {"label": {"en": "card data", "de": "Kartendaten"}}}},
    "secrecy": {"description": "Banking secrecy", "art30_item": "c"},
    "residency": {"values": {"frankfurt": {"means": "our own data centre", "eea": True}}},
}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _with_fitting_role(entry: Entry) -> Entry:
    """A config is refused if an entry that is no processor's names a client."""
    return entry | {"role": "processor"} if "on_behalf_of" in entry else entry


class Company:
    def __init__(self, seed: int) -> None:
        self.dice = dice = Dice(seed)
        self.share = dice.choice([0.12, 0.3, 0.3, 0.6])
        """The share of its keys that an entry states."""
        self.entities = ["gmbh", "sas"] if dice.chance(0.3) else []
        self.jobs = invent_jobs(dice) if dice.chance(0.92) else []
        self.vocabulary = self._vocabulary() if dice.chance(0.3) else {}
        self.register = dice.choice(["vvt.csv", "vvt.csv", "vvt.xlsx"])
        self.rows = self._rows() if dice.chance(0.55) or not self.jobs else []
        self.activities = self._activities() if dice.chance(0.55) else {}
        self.catalogue = self._catalogue() if self.jobs and dice.chance(0.35) else {}
        self.config = self._config()

    def write(self, folder: Path) -> None:
        (folder / "returned").mkdir(parents=True, exist_ok=True)
        documents = {
            "qedro.yaml": self.config,
            "activities.yaml": self.activities and {"activities": self.activities},
            "vocabulary.yaml": self.vocabulary,
        }
        for name, content in documents.items():
            if content:
                text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
                (folder / name).write_text(text, encoding="utf-8")
        if self.jobs:
            lines = (json.dumps(event) + "\n" for job in self.jobs for event in events_of(job))
            (folder / "events.jsonl").write_text("".join(lines), encoding="utf-8")
        if self.catalogue:
            (folder / "catalogue.json").write_text(json.dumps(self.catalogue), encoding="utf-8")
        if self.rows:
            self._write_register(folder / self.register)

    def change(self, day: str) -> None:
        """What may happen between two reviews: people edit the documents, and engineers change jobs."""
        dice, config = self.dice, self.config
        for entry in (*config["purposes"].values(), *self.activities.values()):
            for key in dice.some(entry, 0, 1):
                if key != "purpose":
                    del entry[key]
            entry |= _with_fitting_role(entry | dice.stated(IN_DOCUMENTS, 0.1))
        for row in self.rows:
            row |= dice.stated(IN_CELLS, 0.15, [key for key in IN_CELLS if key != "title"])
        if self.rows[1:] and dice.chance(0.2):
            self.rows.pop()
        if self.jobs:
            for _ in range(dice.randint(0, 2)):
                change_a_job(dice, self.jobs, day)
            if dice.chance(0.5):
                config["datasets"] = self._dataset_rules()
        if "controller" in config and dice.chance(0.3):
            config["controller"] |= dice.stated(_OF_A_CONTROLLER, 0.5)
        if "controller" in config and dice.chance(0.15):
            self.entities = ["gmbh", "sas"]
            first = {"name": "Quillfern GmbH"} | config.pop("controller") | {"default": True}
            config["controllers"] = {"gmbh": first, "sas": {"name": "Quillfern SAS"}}

    def copy_in(self, entry: str, key: str, text: str) -> None:
        """Somebody copies an owner's answer into the register or the config."""
        name = entry.rpartition("/")[2]
        if key not in (*OF_JOBS, *CLASSIFICATION, "legal_basis", "description"):
            return
        for row in self.rows:
            if row["title"] == name:
                row[key] = text
                return
        if name in PURPOSES:
            self.config["purposes"].setdefault(name, {})[key] = text.split("; ")[0]

    def _entity(self, share: float, *others: str) -> Entry:
        names = [*self.entities, "Quillfern SAS", *others]
        return {"controller": self.dice.choice(names)} if self.entities and self.dice.chance(share) else {}

    def _secrecy(self) -> Entry:
        return {"secrecy": "banking"} if self.vocabulary and self.dice.chance(0.3) else {}

    def _entry(self) -> Entry:
        stated = _with_fitting_role(self.dice.stated(IN_DOCUMENTS, self.share))
        return stated | self._entity(0.35) | self._secrecy()

    def _vocabulary(self) -> Entry:
        extends = {"extends": "gdpr"} if self.dice.chance(0.8) else {}
        return {"name": "quillfern", "version": 2, **extends, "terms": _TERMS}

    def _rows(self) -> list[Entry]:
        dice = self.dice
        names = dice.some(_ROW_NAMES, 1, 3)
        # Without its last letter, a name is only similar to the purpose.
        names += [own[:-1] for own in dice.some(self._reported_purposes(), 0, 1) if dice.chance(0.4)]
        names += names[:1] if dice.chance(0.25) else []
        rows = []
        for name in names:
            row = {"legal_basis": "contract"} | dice.stated(_COLUMNS, self.share + 0.1) | {"title": name}
            if dice.chance(0.12):
                row[dice.choice(["recipients", "retention", "legal_basis", "data_category"])] = "#N/A"
            rows.append(row | self._entity(0.6, "Unknown Ltd"))
        return rows

    def _write_register(self, path: Path) -> None:
        keys = list(
            dict.fromkeys(["title", "purpose", "recipients", *(key for row in self.rows for key in row)])
        )
        table = [[_HEADINGS.get(key, key.replace("_", " ")) for key in keys]]
        table += ([row.get(key) for key in keys] for row in self.rows)
        if path.suffix == ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(table)
            return
        book = Workbook()
        for cells in table:
            book.active.append(cells)
        book.save(path)

    def _activities(self) -> dict[str, Entry]:
        dice, activities = self.dice, {}
        purposes = [*dice.some([*self._reported_purposes(), "payroll"], 1, 1), "recruiting"]
        for name in dice.some(["paper-files", "vendor-tool", "phone-calls"], 1, 3):
            activity = self._entry() | dice.stated(_OF_AN_ACTIVITY, 0.25)
            activity |= {"purpose": dice.choice(purposes)} if dice.chance(0.9) else {}
            activities[name] = activity | dice.stated(IN_DOCUMENTS, 0.5, ["ended"])
        return activities

    def _reported_purposes(self) -> list[str]:
        stages = (stage for job in self.jobs for stage in job.stages)
        return sorted({stage.declared.get("purpose", "TBD") for stage in stages} - {"TBD"})

    def _catalogue(self) -> Entry:
        tables = []
        for name in self.dice.some(["orders", "visits", "unknown"], 2, 3):
            pairs = [*self.dice.stated(IN_TAGS, 0.5).items(), ("team", self.dice.choice(["crm", "ops"]))]
            column = {"Name": "email", "LFTags": [{"TagKey": "pii", "TagValues": ["email"]}]}
            tables.append(
                {
                    "Table": {"CatalogId": "111122223333", "DatabaseName": "lake", "Name": name},
                    "LFTagsOnTable": [{"TagKey": key, "TagValues": [value]} for key, value in pairs],
                    "LFTagsOnColumns": self.dice.some([column], 0, 1),
                }
            )
        return {"TableList": tables}

    def _controllers(self) -> Entry:
        dice = self.dice

        def controller(name: str) -> Entry:
            return ({"name": name} if dice.chance(0.85) else {}) | dice.stated(_OF_A_CONTROLLER, 0.45)

        if not self.entities:
            return {"controller": controller("Quillfern GmbH")}
        first = controller("Quillfern GmbH") | ({"default": True} if dice.chance(0.6) else {})
        return {"controllers": {"gmbh": first, "sas": controller("") | {"name": "Quillfern SAS"}}}

    def _job_rule(self) -> Entry:
        values = IN_DOCUMENTS | {"purpose": [*PURPOSES, "yearly-report"], "domain": ["sales", "finance"]}
        keys = ["purpose", "legal_basis", "domain", *OF_JOBS]
        return self.dice.stated(values, 0.55, keys) | self._entity(0.4)

    def _job_rules(self) -> dict[str, Entry]:
        dice, rules = self.dice, {}
        if dice.chance(0.6):
            rules["export_2*"] = {"merge_as": "shop.sales/export"} | self._job_rule()
            rules["shop.sales/export"] = self._job_rule()
        if dice.chance(0.6):
            rules["wait_for_*"] = {"out_of_scope": "sensors touch no data"}
        for job in dice.some(self.jobs, 0, 3):
            rule = rules.setdefault(job.name, self._job_rule())
            if dice.chance(0.3):
                everything = ["*"] if any(own.stages[0].writes for own in self.jobs) else "none"
                names = {
                    "reads": [["crm.people"], "none", ["wh/crm.leads"], everything],
                    "writes": [["wh/out.list"], "none"],
                }
                rule |= dice.stated(names, 0.85)
            elif dice.chance(0.15):
                rule["out_of_scope"] = "only housekeeping"
        return rules | {pattern: self._job_rule() for pattern in dice.some(["fr.*", "shop.*", "gone"], 0, 2)}

    def _dataset_rules(self) -> dict[str, Entry]:
        dice = self.dice
        patterns = dice.some(["wh/crm.*", "wh/hr.sick_notes", "wh/*", "ref.rates", "table/lake/*"], 0, 3)
        values = IN_TAGS | {"source": [True]}
        naming = {"postgres://db.example:5432/crm.members": [{key: "shop.crm.members"} for key in _NAMING]}
        rules = {pattern: dice.stated(values, 0.45) | self._secrecy() for pattern in patterns}
        return rules | dice.stated(naming, 0.2)

    def _config(self) -> Entry:
        dice = self.dice
        names = dice.some(self._reported_purposes(), 0, 3) + dice.some([*PURPOSES, "yearly-report"], 0, 1)
        names += dice.some([row["title"] for row in self.rows], 0, 2)
        config = self._controllers() | {"purposes": {name: self._entry() for name in names}}
        config |= {"reviews": "returned"} if dice.chance(0.8) else {}
        options = {"review_every": ["1 month"], "language": ["de", "fr"], "domains": [["sales", "finance"]]}
        config |= dice.stated(options, 0.2)
        if self.jobs:
            config |= {"jobs": self._job_rules(), "datasets": self._dataset_rules()}
            config["tags"] = dict(dice.some(_TAG_MEANINGS.items(), 0, 5))
        if self.rows:
            config["register"] = {"path": self.register}
            if any("Software" in row for row in self.rows):
                config["register"]["for_authority"] = ["Software"]
        if self.vocabulary:
            config["vocabulary"] = "vocabulary.yaml"
        if self.catalogue:
            terms = {"pii=email": {"data_category": "contact"}, "team=crm": None}
            catalogue = {"type": "lakeformation", "path": "catalogue.json", "terms": terms}
            config["catalogs"] = [catalogue | dice.stated({"namespace": [GLUE]}, 0.5)]
        return config
