import datetime
import ipaddress
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rollkeeper.client import Client, Unreachable
from rollkeeper.runtime.service import race
from rollkeeper_local.stack import service_program
from tests.support.harness import Room


def self_signed():
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256()).public_bytes(pem), private


async def test_a_game_is_played_to_its_end_over_tls_and_only_so(stack, tmp_path):
    cert, key = self_signed()
    (tmp_path / "cert").write_bytes(cert)
    (tmp_path / "key").write_bytes(key)
    address = f"127.0.0.1:{stack.home.port('tls')}"
    program = service_program(replace(stack.settings, listen=address), "gateway")
    tls = {"ROLLKEEPER_TLS_CERT": str(tmp_path / "cert"), "ROLLKEEPER_TLS_KEY": str(tmp_path / "key")}
    await stack.supervisor.start(replace(program, name="tls", env={**program.env, **tls}))

    async with Client(address, await stack.token(), tls_ca=cert) as client:
        room = Room(client, "club")
        await room.start("hunger-games", "Ana", "Bo", "Cy")
        await room.play_out()
        await race(room.listen(), room.hears("wins Hunger Games"))
    with pytest.raises(Unreachable):
        async with Client(address, await stack.token()):
            pass
