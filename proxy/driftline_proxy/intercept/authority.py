"""The certificate authority of HTTPS_PROXY mode. It lives in the data folder and is installed nowhere."""

import hashlib
import os
import ssl
import tempfile
from contextlib import suppress
from pathlib import Path

import certifi
from mitmproxy.certs import CertStore

_KEY_BITS = 2048


def authority_folder(data: Path) -> Path:
    return data / "intercept-ca"


def ensure_certificate(data: Path) -> Path:
    """The authority's public certificate, made at first use. Raises OSError."""
    folder = authority_folder(data)
    if not folder.exists():
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=data, prefix=".intercept-") as scratch:
            draft = Path(scratch, "ca")
            draft.mkdir(mode=0o700)
            CertStore.create_store(draft, "mitmproxy", _KEY_BITS, "Driftline", "Driftline local authority")
            for file in draft.iterdir():
                file.chmod(0o600)
            with suppress(OSError):  # another process was first
                draft.rename(folder)
    return folder / "mitmproxy-ca-cert.pem"


def write_bundle(data: Path, trusted: str | None) -> Path:
    """A file with the authority and what a program trusted before: `trusted`, or else the usual roots."""
    content = ensure_certificate(data).read_bytes()
    sources = [trusted] if trusted else [certifi.where(), ssl.get_default_verify_paths().cafile]
    for source in sources:
        if source and os.path.isfile(source):
            content += b"\n" + Path(source).read_bytes()
    bundle = authority_folder(data) / f"bundle-{hashlib.sha256(content).hexdigest()[:16]}.pem"
    if not bundle.exists():
        with tempfile.NamedTemporaryFile(dir=bundle.parent, delete=False) as draft:
            draft.write(content)
        os.replace(draft.name, bundle)
    return bundle
