"""Passwords, API keys, TLS and signed requests, against a gateway that demands them."""

import base64
import logging
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme
import urllib3
from botocore.credentials import Credentials
from corpora import EVERYDAY
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from gateway import gateway_to, refusal
from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth

import senserank

PASSWORD = "p@ss/wörd"
BASIC = f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"


def demand(gateway, start):
    def hook(request, _forward):
        return None if request.headers.get("authorization", "").startswith(start) else refusal(401)

    gateway.hook = hook


@pytest.mark.parametrize(
    ("in_url", "environment", "header"),
    [
        ("me:p%40ss%2Fw%C3%B6rd@", {}, BASIC),
        ("", {"SENSERANK_USER": "me", "SENSERANK_PASSWORD": PASSWORD}, BASIC),
        ("me@", {"SENSERANK_PASSWORD": PASSWORD}, BASIC),
        ("", {"SENSERANK_API_KEY": "aWQ6a2V5\n"}, "ApiKey aWQ6a2V5"),
        ("", {"SENSERANK_API_KEY": "id:key"}, "ApiKey aWQ6a2V5"),
    ],
)
def test_credentials_reach_the_cluster_and_no_log(
    gateway, everyday_index, monkeypatch, caplog, in_url, environment, header
):
    demand(gateway, header)
    caplog.set_level(logging.DEBUG)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    url = gateway.url.replace("//", f"//{in_url}")
    assert senserank.search("car", everyday_index, url=url)[0].id == "automobile"
    demand(gateway, "something else")
    with pytest.raises(senserank.EngineError, match="401") as failure:
        senserank.search("car", everyday_index, url=url)
    for secret in (PASSWORD, "p%40ss", header.split()[1]):
        assert secret not in caplog.text + str(failure.value)


def test_tls_is_verified_and_a_private_ca_can_be_trusted(cluster_url, run, tmp_path, monkeypatch):
    monkeypatch.setenv("SENSERANK_CA_CERT", "")  # so that what the option sets is undone
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with gateway_to(cluster_url, context) as gateway:
        status = ("status", "--url", gateway.url)
        assert "--ca-cert" in run(*status).error
        assert "verify failed" in run(*status, "--ca-cert", tmp_path / "other.pem").error
        assert "as a CA certificate" in run(*status, "--ca-cert", tmp_path / "absent").error
        by_name = gateway.url.replace("127.0.0.1", "localhost")
        assert "mismatch" in run("status", "--url", by_name, "--ca-cert", tmp_path / "ca.pem").error
        assert not gateway.seen
        assert run(*status, "--ca-cert", tmp_path / "ca.pem").status == 0


def authority_like_elasticsearchs():
    """It names no key usage."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Elasticsearch security auto-configuration HTTP CA")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    builder = builder.add_extension(x509.BasicConstraints(True, None), True)
    builder = builder.add_extension(
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return trustme.CA.from_pem(
        builder.sign(key, hashes.SHA256()).public_bytes(pem),
        key.private_bytes(pem, form, serialization.NoEncryption()),
    )


def test_elasticsearchs_own_ca_is_trusted_under_the_defaults_of_python_3_13(
    cluster_url, tmp_path, monkeypatch
):
    def strict(usual=ssl.create_default_context, **options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    authority, context = authority_like_elasticsearchs(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(path := tmp_path / "http_ca.crt")
    monkeypatch.setattr(ssl, "create_default_context", strict)
    monkeypatch.setenv("SENSERANK_CA_CERT", str(path))
    with gateway_to(cluster_url, context) as gateway:
        with pytest.raises(urllib3.exceptions.SSLError, match="key usage"):
            urllib3.PoolManager(ssl_context=strict(cafile=path), retries=False).request(
                "GET", gateway.url
            )
        assert senserank.status(url=gateway.url).state == "running"


def test_a_client_that_signs_for_aws_signs_every_request(gateway, live):
    demand(gateway, "AWS4-HMAC-SHA256 Credential=key/")
    signer = Urllib3AWSV4SignerAuth(Credentials("key", "secret"), "eu-west-1", "es")
    with OpenSearch(gateway.url, http_auth=signer) as client:
        senserank.index(EVERYDAY[1:], live.name, client=client)
        live.add(EVERYDAY[:1])
        assert senserank.enrich(live.name, client=client).written == 1
        assert senserank.search("car", live.name, client=client)[0].id == "automobile"
