"""A topic's address, and the client's settings."""

import re
from typing import NamedTuple

from qedro_core.errors import UsageError
from qedro_core.sources.settings_file import settings_named_by

_BROKER = r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?"
_ADDRESS = re.compile(rf"kafka://({_BROKER}(?:,{_BROKER})*)/([\w.-]{{1,249}})/?", re.IGNORECASE | re.ASCII)
_SECRET_KEY = re.compile(r"password|passphrase|secret|jaas|\.pem$|oauthbearer\.config").search

_DEFAULTS = {
    # The client insists on a group, although Qedro never joins it.
    "group.id": "qedro",
    "client.id": "qedro",
    "check.crcs": "true",
    # Failures reach the user as one message, not as the client's log.
    "log_level": "0",
    # The client's own pauses suit a reader that waits for new messages.
    "fetch.wait.max.ms": "50",
    "fetch.queue.backoff.ms": "10",
}
_FIXED = {
    "enable.auto.commit": "false",
    "enable.auto.offset.store": "false",
    "allow.auto.create.topics": "false",
    # Otherwise the client skips in silence over messages that are removed during the read.
    "auto.offset.reset": "error",
    "enable.partition.eof": "true",
    "isolation.level": "read_committed",
}
_IGNORED = {*_FIXED, "auto.commit.enable", "bootstrap.servers", "metadata.broker.list"}


class TopicAddress(NamedTuple):
    brokers: str
    topic: str

    @property
    def label(self) -> str:
        return f"kafka://{self.brokers}/{self.topic}"


def parse_topic_address(location: str) -> TopicAddress:
    if found := _ADDRESS.fullmatch(location):
        return TopicAddress(found[1], found[2])
    # The address is not shown, as whatever is wrong with it may be a secret.
    raise UsageError(
        "the kafka:// address is not valid: write kafka://HOST:PORT/TOPIC, and put credentials and other "
        "settings in the file that QEDRO_KAFKA_CONFIG names"
    )


def client_settings(address: TopicAddress) -> dict[str, str]:
    """A file that is shared with other consumers may ask for commits. That part of it is not followed."""
    given = settings_named_by("QEDRO_KAFKA_CONFIG")
    # librdkafka also takes a topic's settings with this prefix.
    allowed = {key: value for key, value in given.items() if key.removeprefix("topic.") not in _IGNORED}
    return _DEFAULTS | allowed | _FIXED | {"bootstrap.servers": address.brokers}


def secrets_in(settings: dict[str, str]) -> list[str]:
    return [value for key, value in settings.items() if _SECRET_KEY(key)]
