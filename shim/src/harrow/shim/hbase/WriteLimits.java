package harrow.shim.hbase;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.quotas.OperationQuota;
import org.apache.hadoop.hbase.quotas.RegionServerRpcQuotaManager;
import org.apache.hadoop.hbase.quotas.RegionServerSpaceQuotaManager;
import org.apache.hadoop.hbase.regionserver.FlushRequester;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.RegionServerServices;

/**
 * The limits that HBase puts on a client's write before its region sees it. The shim's own writes
 * to a region go round that code, so they come here. It uses private classes: see Internals.
 */
public final class WriteLimits {
  private final RegionCoprocessorEnvironment environment;
  private final Region region;
  private final RegionServerServices server;

  public WriteLimits(RegionCoprocessorEnvironment environment) {
    this(environment, environment.getRegion());
  }

  /** For another region of the same server. */
  public WriteLimits(RegionCoprocessorEnvironment environment, Region region) {
    this.environment = environment;
    this.region = region;
    server = (RegionServerServices) environment.getOnlineRegions();
  }

  public long maxCellBytes() {
    long limit = environment.getConfiguration().getLong(
        HRegion.HBASE_MAX_CELL_SIZE_KEY, HRegion.DEFAULT_MAX_CELL_SIZE);
    return limit > 0 ? limit : Long.MAX_VALUE;
  }

  /** Throws if a cell is too large, or the table has passed its quota of space. */
  public void check(Mutation mutation) throws IOException {
    long limit = maxCellBytes();
    for (List<Cell> cells : mutation.getFamilyCellMap().values()) {
      for (Cell cell : cells) {
        if (PrivateCellUtil.estimatedSerializedSizeOf(cell) > limit) {
          throw new DoNotRetryIOException("a cell passes " + HRegion.HBASE_MAX_CELL_SIZE_KEY);
        }
      }
    }
    RegionServerSpaceQuotaManager space = server.getRegionServerSpaceQuotaManager();
    if (space != null) {
      space.getActiveEnforcements().getPolicyEnforcement(region).check(mutation);
    }
  }

  /** Takes it from the caller's quota, or throws RpcThrottlingException. */
  public void charge(Mutation mutation) throws IOException {
    OperationQuota quota = (OperationQuota) call(server.getRegionServerRpcQuotaManager(),
        CHECK_QUOTA, region, OperationQuota.OperationType.MUTATE);
    quota.addMutation(mutation);
    quota.close();
  }

  /** Waits for as long as the server's memstores, together, are over their limit. */
  public void awaitMemory() throws IOException {
    FlushRequester flusher = server.getFlushRequester();
    call(flusher, find(flusher.getClass(), it -> it.getName().equals("reclaimMemStoreMemory")));
  }

  // Its name differs between releases.
  private static final Method CHECK_QUOTA = find(RegionServerRpcQuotaManager.class,
      it
      -> it.getName().matches("check(Batch)?Quota") && it.getParameterCount() == 2
          && it.getParameterTypes()[1] == OperationQuota.OperationType.class);

  private static Method find(Class<?> type, Predicate<Method> wanted) {
    Method method = Arrays.stream(type.getMethods())
                        .filter(wanted)
                        .findAny()
                        .orElseThrow(() -> new NoSuchMethodError(type.getName()));
    method.setAccessible(true); // HBase 2.4 hides the flusher's class.
    return method;
  }

  private static Object call(Object target, Method method, Object... arguments) throws IOException {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof IOException ? (IOException) e.getCause() : new IOException(e);
    }
  }
}
