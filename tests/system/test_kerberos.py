"""Tickets, principals and protection. KERBEROS= runs the other tests on such a cluster."""

import os

import pytest

from harness import bulk, cluster, kerberos
from harness.cluster import FAST
from harness.command import Harrow
from harness.stock import put
from harness.terminal import Terminal

pytestmark = [pytest.mark.long, pytest.mark.deployment]
SUM = "SELECT sum(d:v) FROM t"
MASTERS = "master/_HOST@HARROW.TEST"
BOTH = f"{kerberos.SERVERS},{MASTERS}"


@pytest.fixture(scope="module")
def realm(tmp_path_factory):
    with kerberos.running(tmp_path_factory.mktemp("realm")) as realm:
        realm.add("master/localhost")
        realm.add("other/localhost")
        yield realm


@pytest.fixture(scope="module", params=["authentication", "integrity", "privacy"])
def secure(request, realm):
    settings = realm.settings(request.param) | {
        "hbase.master.kerberos.principal": MASTERS,
        "hbase.superuser": "hbase,master",
        # A master that can read this keytab takes the region servers' principal.
        "hbase.regionserver.keytab.file": "${keytab}",
    }
    options = f"{os.environ.get('SERVER_OPTIONS', '-Xmx1g')} -Dkeytab={realm.keytab}"
    with cluster.running("kerberos", settings, SERVER_OPTIONS=options, **realm.env) as hbase:
        hbase.create("t", splits=list("bcdef"))
        hbase.stock.write("t", changes=[put(row, "d:v", 1) for row in "abcdef"])
        hbase.site = hbase.dir / "conf/hbase-site.xml"
        yield hbase


@pytest.fixture
def by_keytab(secure, realm):
    return Harrow("--hbase", secure.site, "--keytab", realm.keytab, env=realm.env)


def test_every_form_of_address(secure, realm, by_keytab):
    ways = [by_keytab] + [
        Harrow("--hbase", address, "--kerberos", BOTH, "--keytab", realm.keytab, env=realm.env)
        for address in (
            f"LocalHost:{secure.port}",
            f"localhost:{secure.port + 20}",
            f"zk://{secure.zookeeper}",
        )
    ]
    for harrow in ways:
        assert ("t",) in harrow.rows("tables")
        outcome = harrow.query(SUM)
        assert (outcome.rows, outcome.paths) == ([(6,)], {FAST})


def test_large_calls_and_answers(secure, by_keytab, tmp_path):
    field = "".join(map(str, range(1_200_000)))  # 7 MB
    (tmp_path / "big.csv").write_text(f"k,v\n1,x{field}\n")
    secure.create("big")
    by_keytab("load", "big", tmp_path / "big.csv", "--key=k")
    assert by_keytab.sql("SELECT v FROM big") == [(f"x{field}",)]
    for column in ("w", "x"):
        secure.stock.write("big", changes=[put("1", f"d:{column}", field)])
    whole_row, values = "SELECT d:v, d:w, d:x FROM big", [(f"x{field}", field, field)]
    for path in ("client", FAST):  # The second is one answer of over 16 MiB.
        assert by_keytab.sql(whole_row, "--path", path) == values


def test_a_large_load_on_a_local_disk_goes_as_puts(secure, by_keytab):
    secure.create("loaded")
    assert "as puts, because the server's principal does not own" in bulk.load(by_keytab, "loaded")
    bulk.assert_loaded(by_keytab, "loaded")


def test_the_ticket_cache(secure, realm, tmp_path):
    cache = tmp_path / "cache"
    harrow = Harrow("--hbase", secure.site, env=realm.env | {"KRB5CCNAME": str(cache)})
    assert "run kinit" in harrow.error("tables")
    realm.run("kinit", "-c", cache, "-kt", realm.keytab, "reader")
    assert harrow.sql(SUM) == harrow.sql(SUM, "--user=reader") == [(6,)]
    assert "no Kerberos ticket for 'analyst'" in harrow.error("tables", "--user=analyst")
    realm.run("kinit", "-c", cache, "-l", "1s", "-kt", realm.keytab, "reader")
    realm.wait_for_expiry(cache)
    message = harrow.error("tables")
    assert "expired" in message
    assert "run kinit" in message


def test_a_client_outlives_its_ticket(secure, realm, tmp_path):
    user, keytab, cache = f"brief{secure.pid('master')}", tmp_path / "keytab", tmp_path / "cache"
    realm.add(user, "-maxlife", "5 seconds", keytab=keytab)
    harrow = Harrow("--hbase", secure.site, "--keytab", keytab, "--format=csv", env=realm.env)
    with Terminal(harrow, "sql", home=tmp_path) as terminal:
        terminal.until("harrow> ")
        assert "\n1\n" in terminal.enter(f"{SUM} WHERE rowkey = 'a';")
        # A later ticket of the same life tells when the client's has ended.
        realm.run("kinit", "-c", cache, "-kt", keytab, user)
        realm.wait_for_expiry(cache)
        logins = realm.logins(user)
        assert "\n6\n" in terminal.enter(f"{SUM};")
        assert realm.logins(user) > logins


def test_a_keytab_that_will_not_do(secure, realm, by_keytab, tmp_path):
    assert "gives no Kerberos ticket for 'ghost'" in by_keytab.error("tables", "--user=ghost")
    (tmp_path / "junk").write_text("not a keytab")
    for name in ("junk", "missing"):
        harrow = Harrow("--hbase", secure.site, "--keytab", tmp_path / name, env=realm.env)
        assert f"{name}' gives no Kerberos ticket" in harrow.error("tables")


@pytest.mark.parametrize("service", ["other", "unknown"])
def test_a_wrong_principal(by_keytab, service):
    message = by_keytab.error("tables", "--kerberos", f"{service}/_HOST@HARROW.TEST")
    assert f"'{service}/localhost@HARROW.TEST'" in message
    assert "--kerberos takes" in message


def test_a_client_that_does_not_know(secure):
    for address in (f"localhost:{secure.port}", f"zk://{secure.zookeeper}"):
        assert "demands Kerberos: give" in Harrow("--hbase", address).error("sql", SUM)


def test_a_client_that_demands_privacy(secure, realm, tmp_path):
    protection = secure.settings["hbase.rpc.protection"]
    site = tmp_path / "hbase-site.xml"
    site.write_text(secure.site.read_text().replace(f">{protection}<", ">privacy<"))
    harrow = Harrow("--hbase", site, "--keytab", realm.keytab, env=realm.env)
    if protection == "privacy":
        assert harrow.sql(SUM) == [(6,)]
    else:
        assert "offers less than" in harrow.error("sql", SUM)


def test_a_cluster_without_kerberos(realm):
    with cluster.running("simple", {}) as hbase:
        options = (*hbase.harrow.options, "--kerberos", BOTH, "--keytab", realm.keytab)
        assert "does not use Kerberos" in Harrow(*options, env=realm.env).error("tables")
