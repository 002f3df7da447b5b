package harrow.shim.write;

import harrow.shim.Failure;
import harrow.shim.HarrowCoprocessor;
import harrow.shim.Runner;
import harrow.shim.hbase.Internals;
import harrow.shim.read.Access;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.security.access.Permission;

/** Where a bulk load would leave things otherwise than puts do. Each check throws NO_PATH. */
public final class BulkRules {
  private static final Pattern WRITE_HOOK =
      Pattern.compile("(pre|post)(Put|Delete|BatchMutate.*|WALAppend)");

  private BulkRules() {}

  /** For the caller, on this region. */
  static void checkTable(Runner runner) throws IOException {
    Region region = runner.region;
    refuseIf(!runner.settings.bulkLoads, "harrow.bulk.loads is off");
    refuseIf(runner.paused(), "Harrow is paused");
    refuseIf(!Triggers.enabledIn(region.getTableDescriptor()).isEmpty(), "the table has a trigger");
    refuseIf(Access.hasLabels(region), "visibility labels are in use");
    refuseIf(!region.getReadOnlyConfiguration().get("hbase.coprocessor.wal.classes", "").isEmpty(),
        "an observer of the WAL must see each write");
    checkObservers(region);
    refuseIf(!Access.has(region, Permission.Action.CREATE)
            && !Access.has(region, Permission.Action.ADMIN),
        "a bulk load takes the right C (CREATE) or A (ADMIN)");
    // HBase would load the files all the same, but the size of a write must not decide who may.
    refuseIf(!Access.has(region, Permission.Action.WRITE),
        "a bulk load takes the right W (WRITE) on the whole table");
  }

  public static void checkObservers(Region region) throws Failure {
    for (RegionCoprocessor coprocessor : Internals.coprocessors(region)) {
      String name = coprocessor.getClass().getName();
      refuseIf(!name.equals(Access.RIGHTS) && !name.equals(HarrowCoprocessor.class.getName())
              && coprocessor.getRegionObserver().map(BulkRules::seesWrites).orElse(false),
          "the observer " + name + " must see each write");
    }
  }

  public static void checkFamily(ColumnFamilyDescriptor family) throws Failure {
    String subject = "family " + family.getNameAsString();
    refuseIf(family.getScope() != HConstants.REPLICATION_SCOPE_LOCAL, subject + " is replicated");
    refuseIf(family.getEncryptionType() != null, subject + " is encrypted");
    refuseIf(family.isMobEnabled(), subject + " holds MOBs");
    refuseIf(family.isNewVersionBehavior(), subject + " has NEW_VERSION_BEHAVIOR");
  }

  private static void refuseIf(boolean condition, String reason) throws Failure {
    if (condition) {
      throw Failure.noPath(reason);
    }
  }

  private static boolean seesWrites(RegionObserver observer) {
    return Arrays.stream(observer.getClass().getMethods())
        .anyMatch(method
            -> method.getDeclaringClass() != RegionObserver.class
                && WRITE_HOOK.matcher(method.getName()).matches());
  }
}
