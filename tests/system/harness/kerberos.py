"""A Kerberos realm on loopback."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress

from harness import wait_for

SERVERS = "hbase/_HOST@HARROW.TEST"
# The first is the one who runs the cluster. The rest are all who appear in a test.
USERS = (
    "hbase/localhost analyst cell chaos column family narrow nobody one_cell one_column "
    "maker other_column partial reader sees_g steward stranger table thrifty walker writer"
)
CONFIGURATION = """
[libdefaults]
default_realm = HARROW.TEST
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
udp_preference_limit = 1
[realms]
HARROW.TEST = {{
  kdc = 127.0.0.1:{port}
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {folder}/database
  key_stash_file = {folder}/stash
}}
[logging]
kdc = FILE:{folder}/kdc.log
"""


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Realm:
    def __init__(self, folder, port):
        self.folder = folder
        self.keytab = folder / "all.keytab"
        conf = folder / "krb5.conf"
        conf.write_text(CONFIGURATION.format(port=port, folder=folder))
        # For every process of a test. No ticket cache is shared.
        self.env = {
            "KRB5_CONFIG": str(conf),
            "KRB5_KDC_PROFILE": str(conf),
            "KRB5CCNAME": "MEMORY:none",
            "JAVA_TOOL_OPTIONS": f"-Djava.security.krb5.conf={conf}",
        }
        self.run("/usr/sbin/kdb5_util", "create", "-s", "-P", "password")
        for user in USERS.split():
            self.add(user)

    def run(self, *command):
        subprocess.run(command, env=os.environ | self.env, check=True, capture_output=True)

    def add(self, principal, *options, keytab=None):
        self.run("/usr/sbin/kadmin.local", "addprinc", "-randkey", *options, principal)
        self.run("/usr/sbin/kadmin.local", "ktadd", "-k", keytab or self.keytab, principal)

    def wait_for_expiry(self, cache):
        command = ["klist", "-s", cache]
        wait_for(lambda: subprocess.run(command, env=os.environ | self.env).returncode)

    def logins(self, user):
        """How many tickets have been issued for that user's key."""
        lines = (self.folder / "kdc.log").read_text().splitlines()
        return sum("AS_REQ" in it and "ISSUE" in it and f" {user}@" in it for it in lines)

    def settings(self, protection):
        """For a cluster that demands Kerberos."""
        settings = {f"{it}.security.authentication": "kerberos" for it in ("hbase", "hadoop")}
        for role in ("master", "regionserver"):
            settings[f"hbase.{role}.kerberos.principal"] = SERVERS
            settings[f"hbase.{role}.keytab.file"] = self.keytab
        return settings | {"hbase.rpc.protection": protection}

    def hdfs_settings(self):
        """For an HDFS that demands Kerberos and encrypts. It runs as the same user as HBase."""
        settings = {
            "dfs.block.access.token.enable": "true",
            "dfs.data.transfer.protection": "privacy",
            "hadoop.rpc.protection": "privacy",
            # Or a DataNode would insist on HTTPS, or on ports that only root can bind.
            "ignore.secure.ports.for.testing": "true",
        }
        for role in ("namenode", "datanode"):
            settings[f"dfs.{role}.kerberos.principal"] = SERVERS
            settings[f"dfs.{role}.keytab.file"] = self.keytab
        return settings


@contextmanager
def running(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    realm = Realm(folder, port)
    with subprocess.Popen(["/usr/sbin/krb5kdc", "-n"], env=os.environ | realm.env) as kdc:
        try:
            wait_for(lambda: listening(port))
            yield realm
        finally:
            kdc.terminate()
