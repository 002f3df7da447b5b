package harrow.shim.index;

import com.google.protobuf.ByteString;
import harrow.shim.Failure;
import harrow.shim.Metric;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.hbase.ShimCalls;
import harrow.shim.hbase.WriteLimits;
import harrow.shim.proto.Proto;
import harrow.shim.write.BulkRules;
import harrow.shim.write.OtherTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.regionserver.Region;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a batch's entries as one mutation of the index's region. As puts they would cost as much
 * as their rows do, since HBase parses, locks and answers each put on its own.
 *
 * <p>An index's table has no shim. So a pack goes to a carrier: any region of the indexed table on
 * the same server.
 */
public final class EntryPacks {
  private static final Logger LOG = LoggerFactory.getLogger(EntryPacks.class);
  private static final int FEWEST = 8;
  private static final int MOST = 10_000;
  private static final int TIMEOUT_MS = 1000;
  private static final long RELISTING_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Map<TableName, Carriers> carriers = new ConcurrentHashMap<>();

  private static final class Carriers {
    final Map<ServerName, RegionInfo> byServer = new ConcurrentHashMap<>();
    long listedAt = System.nanoTime() - RELISTING_NANOS;

    synchronized boolean mayList() {
      boolean due = System.nanoTime() - listedAt >= RELISTING_NANOS;
      listedAt = due ? System.nanoTime() : listedAt;
      return due;
    }
  }

  /** Returns those that are left to be put. It sorts the list. */
  List<Entry> write(Runner runner, Index index, List<Entry> entries, boolean nested)
      throws Failure {
    if (entries.size() < FEWEST || !entries.stream().allMatch(Entry::hasWholeRow)) {
      return entries;
    }
    Collections.sort(entries);
    int[] sent = {0};
    runner.engine.otherTables.use(runner, index.entries, nested, (connection, table) -> {
      try (RegionLocator regions = connection.getRegionLocator(index.entries)) {
        while (sent[0] < entries.size()) {
          List<Entry> rest = entries.subList(sent[0], Math.min(entries.size(), sent[0] + MOST));
          sent[0] += send(connection, index, regions.getRegionLocation(rest.get(0).key), rest);
        }
      } catch (IOException | LinkageError e) {
        LOG.debug("Harrow writes entries of {} as puts", index.entries, e);
      }
    });
    return entries.subList(sent[0], entries.size());
  }

  /** Returns how many of the first entries belong to that region. */
  private int send(Connection connection, Index index, HRegionLocation target, List<Entry> entries)
      throws IOException {
    Proto.EntryPack.Builder pack =
        Proto.EntryPack.newBuilder()
            .setProtocol(Proto.Protocol.CURRENT_VALUE)
            .setId(ByteString.copyFromUtf8(index.id))
            .setRegion(ByteString.copyFromUtf8(target.getRegion().getEncodedName()));
    for (Entry entry : entries) {
      if (pack.getKeysCount() > 0 && !target.getRegion().containsRow(entry.key)) {
        break;
      }
      pack.addKeys(ByteString.copyFrom(entry.key));
    }
    Carriers known = carriers.computeIfAbsent(index.table, key -> new Carriers());
    ServerName server = target.getServerName();
    if (!known.byServer.containsKey(server) && known.mayList()) {
      list(connection, index.table, known);
    }
    RegionInfo carrier = known.byServer.get(server);
    if (carrier == null) {
      throw new IOException(server + " has no region of the indexed table");
    }
    Proto.Reply reply;
    try {
      reply = ShimCalls.call(
          connection, server, carrier, "Enter", pack.build(), OtherTables.priority(), TIMEOUT_MS);
    } catch (IOException e) {
      known.byServer.remove(server);
      throw e;
    }
    if (reply.hasError()) {
      throw new IOException(reply.getError().getMessage().toString());
    }
    return pack.getKeysCount();
  }

  private static void list(Connection connection, TableName table, Carriers known)
      throws IOException {
    known.byServer.clear();
    try (RegionLocator regions = connection.getRegionLocator(table)) {
      for (HRegionLocation it : regions.getAllRegionLocations()) {
        if (it != null && it.getServerName() != null) {
          known.byServer.putIfAbsent(it.getServerName(), it.getRegion());
        }
      }
    }
  }

  /** On the carrier. It waits for no other call. */
  public static Proto.Reply serve(Runner runner, Proto.EntryPack pack) throws IOException {
    Region target =
        runner.environment.getOnlineRegions().getRegion(pack.getRegion().toStringUtf8());
    if (!Internals.callerIsServer() || target == null || pack.getKeysCount() == 0
        || !target.getRegionInfo().getTable().equals(Index.entriesOf(
            runner.region.getRegionInfo().getTable(), pack.getId().toStringUtf8()))) {
      throw Failure.noPath("this server takes no such entries");
    }
    BulkRules.checkObservers(target);
    List<Cell> cells = new ArrayList<>(pack.getKeysCount());
    for (ByteString key : pack.getKeysList()) {
      byte[] row = key.toByteArray();
      if (!target.getRegionInfo().containsRow(row)) {
        throw Failure.malformed();
      }
      cells.add(Entry.cellOf(row));
    }
    // A region logs and stores each cell under its own row. It locks only the put's, which is
    // enough, since an entry is never read to be changed.
    Put put = new Put(pack.getKeys(0).toByteArray());
    put.getFamilyCellMap().put(Entry.FAMILY, cells);
    WriteLimits limits = new WriteLimits(runner.environment, target);
    limits.check(put);
    limits.charge(put);
    limits.awaitMemory();
    Internals.mutate(target, new Mutation[] {put});
    runner.metrics.counter(Metric.PACKED_ENTRIES).increment(cells.size());
    return Proto.Reply.getDefaultInstance();
  }
}
