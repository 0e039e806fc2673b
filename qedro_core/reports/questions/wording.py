"""The question about each field, with an example, for someone who knows neither the law nor lineage."""

from qedro_core.model.fields import REMARK
from qedro_core.wording import Message, translatable

QUESTIONS: dict[str, tuple[Message, Message]] = {
    "purpose": (translatable("What is this data used for?"), translatable("Paying salaries")),
    "description": (
        translatable("What do you do with the data?"),
        translatable("Hosting and backing up the client's customer database"),
    ),
    "legal_basis": (
        translatable(
            "On what legal basis is the data used? Ask your data protection officer if you are unsure."
        ),
        translatable("performance of a contract"),
    ),
    "subject_type": (translatable("Whose data is it?"), translatable("customers; employees")),
    "data_category": (
        translatable("Which kinds of personal data does this activity use, all in all?"),
        translatable("contact details; payment data"),
    ),
    "special_category": (
        translatable(
            "Which sensitive data is used, such as data about health, religion or union membership? "
            "If there is none, write 'none'."
        ),
        translatable("data concerning health"),
    ),
    "art9_condition": (
        translatable("This activity uses sensitive data. Which exception in the law allows that?"),
        translatable("explicit consent"),
    ),
    "art10_basis": (
        translatable("If this activity uses data about criminal offences, which law allows that?"),
        translatable("Section 12 of the Banking Act"),
    ),
    "retention": (
        translatable("When is the data deleted?"),
        translatable("3 years after the contract ends"),
    ),
    "recipients": (
        translatable(
            "Who else receives the data or can see it? Service providers count too. "
            "If there is nobody, write 'none'."
        ),
        translatable("the payroll provider; the tax office"),
    ),
    "transfers": (
        translatable(
            "Is the data sent to a country outside the EU and the EEA, "
            "or seen from there? Name the country and the safeguard, or write 'none'."
        ),
        translatable("USA (standard contractual clauses)"),
    ),
    "security_measures": (
        translatable("How is the data protected?"),
        translatable("encryption; access only for the team"),
    ),
    "on_behalf_of": (
        translatable("For which client do you do this, and how can they be reached?"),
        translatable("Example Ltd, privacy@example.com"),
    ),
    "controller": (
        translatable("Which of our companies is responsible for this activity?"),
        translatable("Choose from the list"),
    ),
    "ended": (
        translatable("Has this activity ended? If so, on which day?"),
        translatable("2026-03-31, or: no"),
    ),
    "name": (translatable("What is the full name of the organisation?"), translatable("Example Ltd")),
    "contact": (
        translatable("How can the organisation be reached about data protection?"),
        translatable("privacy@example.com"),
    ),
    REMARK: (translatable("This could not be read. What should it say?"), translatable("Any text")),
}
ANY_FIELD = (translatable("What is right for '{field}'?"), translatable("Any text"))
INSTEAD_OF_DATASETS = translatable(
    "Which kinds of personal data does this activity use, "
    "all in all? You can also answer table by table, on the next sheet."
)
PERIOD_OF_CATEGORY = translatable("When is this kind of data deleted: {part}?")
SAFEGUARD = (
    translatable("Which safeguard covers this transfer: {part}?"),
    translatable("standard contractual clauses"),
)
CONTACT_OF_PARTY = (translatable("How can {part} be reached?"), translatable("privacy@example.com"))
