"""moto's server on loopback, as a stand-in for S3."""

from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Lock
from unittest.mock import patch


class Store:
    def __init__(self, port):
        import boto3

        keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
        url = f"http://127.0.0.1:{port}"
        self.client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
        self.environment = {name.upper(): value for name, value in keys.items()} | {"AWS_ENDPOINT_URL": url}
        self._numbers = count()

    def new_bucket(self, name=None):
        self.client.create_bucket(Bucket=(name := name or f"bucket-{id(self):x}-{next(self._numbers)}"))
        return Bucket(self.client, name)


class Bucket:
    def __init__(self, client, name):
        self._client, self._name = client, name

    def __truediv__(self, key):
        return f"s3://{self._name}/{key}"

    def put(self, key, content):
        self._client.put_object(Bucket=self._name, Key=key, Body=content)

    def put_folder(self, folder, prefix):
        for path in (path for path in Path(folder).rglob("*") if path.is_file()):
            self.put(f"{prefix}/{path.relative_to(folder).as_posix()}", path.read_bytes())

    def get(self, key):
        return self._client.get_object(Bucket=self._name, Key=key)["Body"].read()

    def delete(self, key):
        self._client.delete_object(Bucket=self._name, Key=key)

    def names(self, prefix=""):
        found = self._client.list_objects_v2(Bucket=self._name, Prefix=prefix).get("Contents", [])
        return [own["Key"] for own in found]


@contextmanager
def running_store():
    from moto.s3.responses import S3Response
    from moto.server import ThreadedMotoServer

    put, one_at_a_time = S3Response.put_object, Lock()

    def put_as_s3_does(response):
        """moto looks whether an object exists, and writes it, in two steps."""
        with one_at_a_time:
            return put(response)

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        with patch.object(S3Response, "put_object", put_as_s3_does):
            yield Store(server.get_host_and_port()[1])
    finally:
        server.stop()
