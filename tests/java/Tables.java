import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** Creates tables and moves the ground under them. Each method returns when its work is done. */
final class Tables {
  private static final long PATIENCE_SECONDS = 60;

  private final Connections connections;

  Tables(Connections connections) {
    this.connections = connections;
  }

  private static ColumnFamilyDescriptor family(String name, Map<String, String> values) {
    ColumnFamilyDescriptorBuilder family =
        ColumnFamilyDescriptorBuilder.newBuilder(Call.bytes(name));
    values.forEach(family::setValue);
    return family.build();
  }

  private RegionInfo regionOf(Call call) throws IOException {
    try (RegionLocator locator = connections.of(null).getRegionLocator(call.tableName())) {
      return locator.getRegionLocation(Call.bytes(call.row), true).getRegion();
    }
  }

  void createNamespace(Call call) throws IOException {
    connections.admin().createNamespace(NamespaceDescriptor.create(call.name).build());
  }

  /** The list holds the split keys. */
  void create(Call call) throws IOException {
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(call.tableName());
    call.families.forEach((name, values) -> table.setColumnFamily(family(name, values)));
    call.values.forEach(table::setValue);
    if (call.list.isEmpty()) {
      connections.admin().createTable(table.build());
    } else {
      connections.admin().createTable(
          table.build(), call.list.stream().map(Call::bytes).toArray(byte[][] ::new));
    }
  }

  void alter(Call call) throws IOException {
    Admin admin = connections.admin();
    TableDescriptorBuilder table =
        TableDescriptorBuilder.newBuilder(admin.getDescriptor(call.tableName()));
    call.families.forEach((name, values) -> table.modifyColumnFamily(family(name, values)));
    call.values.forEach(table::setValue);
    admin.modifyTable(table.build());
  }

  String descriptor(Call call) throws IOException {
    return connections.admin().getDescriptor(call.tableName()).toString();
  }

  void disable(Call call) throws IOException {
    connections.admin().disableTable(call.tableName());
  }

  void enable(Call call) throws IOException {
    connections.admin().enableTable(call.tableName());
  }

  List<String> tables(Call call) throws IOException {
    return Stream.of(connections.admin().listTableNames()).map(TableName::toString).toList();
  }

  void drop(Call call) throws IOException {
    disable(call);
    connections.admin().deleteTable(call.tableName());
  }

  void snapshot(Call call) throws IOException {
    connections.admin().snapshot(call.name, call.tableName());
  }

  List<String> snapshots(Call call) throws IOException {
    return connections.admin().listSnapshots().stream().map(it -> it.getName()).toList();
  }

  /** Takes the table back to the named snapshot, or makes it from that if it does not exist. */
  void restore(Call call) throws IOException {
    if (!connections.admin().tableExists(call.tableName())) {
      connections.admin().cloneSnapshot(call.name, call.tableName());
      return;
    }
    disable(call);
    connections.admin().restoreSnapshot(call.name, false);
    enable(call);
  }

  /** The new table, which has the given name, reads through links. */
  void cloneTable(Call call) throws IOException {
    connections.admin().snapshot(call.name, call.tableName());
    connections.admin().cloneSnapshot(call.name, TableName.valueOf(call.name));
  }

  List<Map<String, String>> regions(Call call) throws IOException {
    List<Map<String, String>> regions = new ArrayList<>();
    try (RegionLocator locator = connections.of(null).getRegionLocator(call.tableName())) {
      for (HRegionLocation location : locator.getAllRegionLocations()) {
        RegionInfo region = location.getRegion();
        regions.add(Map.of("name", Call.text(region.getRegionName()), "start",
            Call.text(region.getStartKey()), "stop", Call.text(region.getEndKey()), "server",
            location.getServerName() == null ? "localhost:0" : location.getHostnamePort()));
      }
    }
    return regions;
  }

  void flush(Call call) throws IOException {
    for (RegionInfo region : connections.admin().getRegions(call.tableName())) {
      connections.admin().flushRegion(region.getRegionName());
    }
  }

  /** Turns every server's compactions on, or off if the number is 0. */
  void switchCompactions(Call call) throws IOException {
    connections.admin().compactionSwitch(call.number != 0, new ArrayList<>());
  }

  void compact(Call call) throws Exception {
    Admin admin = connections.admin();
    if (call.major) {
      admin.majorCompact(call.tableName());
    } else {
      admin.compact(call.tableName());
    }
    while (admin.getCompactionState(call.tableName()) != CompactionState.NONE) {
      Thread.sleep(20);
    }
  }

  void split(Call call) throws Exception {
    connections.admin()
        .splitRegionAsync(regionOf(call).getRegionName(), Call.bytes(call.row))
        .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
  }

  /** Splits the first region where HBase chooses. */
  void splitInHalf(Call call) throws Exception {
    connections.admin()
        .splitRegionAsync(connections.admin().getRegions(call.tableName()).get(0).getRegionName())
        .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
  }

  /** Joins the region that starts at the row to the one before. */
  void merge(Call call) throws Exception {
    RegionInfo second = regionOf(call);
    for (RegionInfo first : connections.admin().getRegions(call.tableName())) {
      if (Call.text(first.getEndKey()).equals(call.row)) {
        byte[][] names = {first.getRegionName(), second.getRegionName()};
        connections.admin().mergeRegionsAsync(names, false).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        return;
      }
    }
    throw new IOException("no region starts at " + call.row);
  }

  /** Moves the row's region to another server: the one whose port is the number, if one is. */
  void move(Call call) throws IOException {
    RegionInfo region = regionOf(call);
    for (ServerName server : connections.admin().getRegionServers()) {
      if (!connections.admin().getRegions(server).contains(region)
          && (call.number == 0 || call.number == server.getPort())) {
        connections.admin().move(region.getEncodedNameAsBytes(), server);
        return;
      }
    }
  }
}
