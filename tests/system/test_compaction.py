"""`harrow compact` on HBase, which accepts a request that it then drops or cuts down."""

import time

import pytest

from harness.command import finish
from harness.stock import put


def write_marker(stock, table):
    stock.write(table, changes=[put("a", "d:v", "", timestamp=2, type="DeleteColumn")])


def has_marker(stock, table):
    """Until a major compaction drops it, a marker hides even what is written later."""
    stock.write(table, changes=[put("a", "d:v", "older", timestamp=1)])
    return "a" not in [cell[0] for cell in stock.scan(table)]


@pytest.mark.parametrize("setting", [("COMPACTION_ENABLED", "false"), ("READONLY", "true")])
def test_a_table_that_hbase_will_not_compact(hbase, stock, table, setting):
    hbase.create(table)
    write_marker(stock, table)
    stock.alter(table, values=dict([setting]))
    assert setting[0] in hbase.harrow.error("compact", table)


def test_servers_whose_compactions_are_switched_off(hbase, stock, table):
    hbase.create(table, splits=["m"])
    write_marker(stock, table)
    stock.switchCompactions(number=0)
    try:
        assert "compaction_switch" in hbase.harrow.error("compact", table)
        assert has_marker(stock, table)
        hbase.harrow("index", "create", table, "d:v")
        hbase.harrow("index", "shed", table, "d:v")
    finally:
        stock.switchCompactions(number=1)
    hbase.harrow("compact", table)
    assert not has_marker(stock, table)


def test_a_compaction_under_way_does_not_stand_in_for_the_major_one(hbase, stock, table, faults):
    faults.create(hbase, table, observer="CompactionObserver")
    faults.arm("hold-compaction")
    for row in "xyz":  # HBase compacts three files of its own accord.
        stock.write(table, changes=[put(row, "d:v", 1)])
        stock.flush(table)
    faults.wait_until_used("hold-compaction")
    write_marker(stock, table)
    compacting = hbase.harrow.start("compact", table)
    time.sleep(1)  # Lets it meet the other compaction.
    faults.release()
    assert finish(compacting).status == 0
    assert not has_marker(stock, table)
