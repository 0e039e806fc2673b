"""A topic's address, and the client's settings."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from qedro_core.errors import UsageError, cause

_BROKER = r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?"
_ADDRESS = re.compile(rf"kafka://({_BROKER}(?:,{_BROKER})*)/([\w.-]{{1,249}})/?", re.IGNORECASE | re.ASCII)
_SECRET_KEY = re.compile(r"password|passphrase|secret|jaas|\.pem$|oauthbearer\.config").search
_MOST_BYTES = 1 << 20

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


def parse_address(location: str) -> TopicAddress:
    if found := _ADDRESS.fullmatch(location):
        return TopicAddress(found[1], found[2])
    # The address is not shown, as whatever is wrong with it may be a secret.
    raise UsageError(
        "the kafka:// address is not valid: write kafka://HOST:PORT/TOPIC, and put credentials and other "
        "settings in the file that QEDRO_KAFKA_CONFIG names"
    )


def client_settings(address: TopicAddress) -> dict[str, str]:
    """A file that is shared with other consumers may ask for commits. That part of it is not followed."""
    path = os.environ.get("QEDRO_KAFKA_CONFIG")
    given = _read_properties(path) if path else {}
    # librdkafka also takes a topic's settings with this prefix.
    allowed = {key: value for key, value in given.items() if key.removeprefix("topic.") not in _IGNORED}
    return _DEFAULTS | allowed | _FIXED | {"bootstrap.servers": address.brokers}


def secrets_in(settings: dict[str, str]) -> list[str]:
    return [value for key, value in settings.items() if _SECRET_KEY(key)]


def _read_properties(path: str) -> dict[str, str]:
    try:
        with Path(path).open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise OSError("it is larger than 1 MiB")
        text = content.decode("utf-8-sig")
    except (OSError, UnicodeError) as error:
        why = cause(error) if isinstance(error, OSError) else "it is not UTF-8"
        raise UsageError(f"cannot read {path}, which QEDRO_KAFKA_CONFIG names: {why}") from None
    properties = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith(("#", "!")):
            found = re.fullmatch(r"([a-z][a-z0-9._]*)\s*=\s*([^\0]*)", line)
            if not found:
                raise UsageError(f"{path}:{number}: write one setting on each line, as NAME=VALUE")
            properties[found[1]] = found[2]
    return properties
