"""InspIRCd and Anope, unpacked from Debian 12's packages, so that no service is installed."""

import contextlib
import socket
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.platforms.programs import debian, free_port, installed, running

# A pattern, because Debian drops a revision when it publishes the next.
PACKAGES = ("inspircd=3.15.*", "anope=2.0.12*")
MODULES = """cap sasl services_account spanningtree hidechans ircv3 ircv3_accounttag ircv3_batch ircv3_msgid
ircv3_ctctags ircv3_echomessage ircv3_servertime namesx callerid inviteexception chanhistory botmode ssl_gnutls"""

# The bot is disconnected for passing the flood limit, rather than slowed.
INSPIRCD = """
<server name="irc.test" description="Test" network="Test" id="001">
<admin name="Test" nick="test" email="test@irc.test">
<path moduledir="{root}/usr/lib/inspircd/modules" configdir="{folder}" datadir="{folder}" logdir="{folder}"
      runtimedir="{folder}">
<bind address="127.0.0.1" port="{users}" type="clients">
<bind address="127.0.0.1" port="{bot}" type="clients">
<connect name="bot" allow="*" port="{bot}" fakelag="no" {limits}>
<connect name="users" allow="*" port="{users}" {people_limits}>
<dns server="127.0.0.1" sourceip="127.0.0.1" sourceport="{dns}" timeout="1">
<channels users="20">
"""
LINK = """
<bind address="127.0.0.1" port="{link}" type="servers">
<link name="services.test" ipaddr="127.0.0.1" port="{link}" allowmask="127.0.0.1" sendpass="link" recvpass="link">
<uline server="services.test" silent="yes">
<sasl target="services.test" requiressl="no">
"""
TLS = """
<sslprofile name="tls" provider="gnutls" certfile="certificate.pem" keyfile="key.pem" dhfile="" requestclientcert="no">
<bind address="127.0.0.1" port="{tls}" type="clients" sslprofile="tls">
<connect name="tls" allow="*" port="{tls}" fakelag="no" {limits}>
"""
ANOPE = """
define {{ name = "services.host"; value = "services.test"; }}
uplink {{ host = "127.0.0.1"; port = {link}; password = "link"; }}
serverinfo {{ name = "services.test"; description = "Test"; id = "002"; pid = "{folder}/anope.pid"; motd = "motd"; }}
networkinfo {{ networkname = "Test"; nicklen = 30; userlen = 10; hostlen = 64; chanlen = 64; }}
options {{ casemap = "rfc1459"; seed = 1; readtimeout = 1s; warningtimeout = 4h; timeoutcheck = 3s; }}
module {{ name = "inspircd3"; }}
module {{ name = "enc_sha256"; }}
module {{ name = "m_sasl"; }}
service {{ nick = "NickServ"; user = "services"; host = "services.test"; gecos = "NickServ"; }}
module {{ name = "nickserv"; client = "NickServ"; forceemail = no; nonicknameownership = yes; }}
module {{ name = "ns_register"; registration = "none"; }}
module {{ name = "ns_logout"; }}
command {{ service = "NickServ"; name = "REGISTER"; command = "nickserv/register"; }}
command {{ service = "NickServ"; name = "LOGOUT"; command = "nickserv/logout"; }}
include {{ type = "file"; name = "chanserv.conf"; }}
"""


def limits(lines_per_second):
    """At one line a second, these are Debian's. The server forgives a second's lines at once, so they are let by."""
    flood = f'threshold="{9 + lines_per_second}" commandrate="{1000 * lines_per_second}"'
    return f'{flood} recvq="8192" localmax="99" globalmax="99" resolvehostnames="no"'


async def install():
    async def fill(folder):
        async with debian(folder, "They run on Debian 12.") as unpack:
            await unpack(*PACKAGES)

    return await installed("inspircd-3.15-anope-2.0.12", fill)


def certify(folder):
    """Writes a throwaway key, and a certificate for 127.0.0.1 that it has signed."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day, pem = x509.Name.from_rfc4514_string("CN=irc.test"), timedelta(days=1), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(pem))
    unlocked = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "key.pem").write_bytes(key.private_bytes(pem, *unlocked))


@contextlib.asynccontextmanager
async def network(root, folder, *, accounts, lines_per_second):
    """Gives the port for people, and the bot's ports without and with TLS."""
    async with contextlib.AsyncExitStack() as stack:
        ports = {name: free_port(stack) for name in ("users", "bot", "tls", "link")}
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            values = ports | {"root": root, "folder": folder, "dns": probe.getsockname()[1]}
        values |= {"limits": limits(lines_per_second), "people_limits": limits(100)}
        modules = "".join(f'<module name="{name}">\n' for name in (MODULES.split() if accounts else ["cap"]))
        settings = folder / "inspircd.conf"
        certify(folder)
        settings.write_text((INSPIRCD + (LINK + TLS) * accounts).format(**values) + modules)
        argv = [root / "usr/sbin/inspircd", "--config", settings, "--nofork", "--nopid", "--runasroot"]
        await stack.enter_async_context(running(*argv, log=folder / "inspircd.log", ready="is now running"))
        if accounts:
            (folder / "services.conf").write_text(ANOPE.format(**values))
            (folder / "chanserv.conf").symlink_to(root / "etc/anope/chanserv.conf")
            (folder / "runtime").mkdir()
            argv = [root / "usr/sbin/anope", "--nofork", f"--modulesdir={root}/usr/lib/anope"]
            argv += [f"--{kind}dir={folder}" for kind in ("conf", "db", "log")]
            await stack.enter_async_context(running(*argv, log=folder / "anope.log", ready="is done syncing"))
        yield ports["users"], ports["bot"], ports["tls"]
