"""Keys that bind a client to one case and attempt.

A key is signed rather than stored, so a running server accepts one issued a moment ago. The
secret has a file of its own, since a sealed corpus is meant to be passed around.
"""

import hmac
import json
import os
import secrets
import tempfile
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from snapshot.cases import Case
from snapshot.errors import InputError

PREFIX = "snap1"
MIN_SECRET_BYTES = 32


class Grant(NamedTuple):
    case_id: str
    attempt_id: str


def default_secret_path(corpus: Path) -> Path:
    return corpus.with_name(f"{corpus.name}.secret")


class Keyring:
    """Issues and checks the keys for some cases, under the secret in one file."""

    def __init__(self, secret_path: Path, cases: Mapping[str, Case]) -> None:
        self._path = secret_path
        self._cases = cases

    def ensure_secret(self) -> None:
        """Create the secret if there is none, and refuse one that is too weak to use."""
        if not self._path.exists():
            self._create_secret()
        self._secret()

    def issue(self, grant: Grant) -> str:
        claim = _encode(json.dumps(grant).encode())
        # Signing the cutoff retires old keys when a case is sealed again with another one.
        signed = f"{PREFIX}.{claim}.{self._cases[grant.case_id].cutoff.timestamp()}"
        signature = hmac.digest(self._secret(), signed.encode(), "sha256")
        return f"{PREFIX}.{claim}.{_encode(signature)}"

    def check(self, key: str) -> Grant | None:
        """What the key grants, or None unless it is exactly a key that this ring would issue."""
        grant = claim_in(key)
        if grant is None or grant.case_id not in self._cases or not self._path.exists():
            return None
        return grant if hmac.compare_digest(self.issue(grant).encode(), key.encode()) else None

    def _secret(self) -> bytes:
        secret = self._path.read_bytes().strip()
        if len(secret) < MIN_SECRET_BYTES:
            raise InputError(
                f"A secret needs at least {MIN_SECRET_BYTES} characters. "
                "Delete the file to have a new one made.",
                self._path,
            )
        return secret

    def _create_secret(self) -> None:
        """Of two commands that start together one wins, and neither sees a half-written file."""
        try:
            with tempfile.NamedTemporaryFile("w", dir=self._path.parent) as draft:
                print(secrets.token_hex(MIN_SECRET_BYTES), file=draft, flush=True)
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, self._path)
        except OSError as error:
            raise InputError(
                f"Cannot create the secret for keys ({error.strerror}). "
                "Name a file in a writable folder with --secret.",
                self._path,
            ) from error


def _encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def claim_in(key: str) -> Grant | None:
    """What a key says that it grants, whoever signed it."""
    try:
        _prefix, claim, _signature = key.split(".")
        parts = json.loads(urlsafe_b64decode(claim + "=="))
    except (ValueError, RecursionError):
        return None
    match parts:
        case [str(case_id), str(attempt_id)]:
            return Grant(case_id, attempt_id)
    return None
