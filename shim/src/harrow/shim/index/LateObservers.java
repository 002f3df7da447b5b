package harrow.shim.index;

import harrow.shim.Failure;
import harrow.shim.HarrowCoprocessor;
import harrow.shim.Settings;
import harrow.shim.hbase.Internals;
import harrow.shim.read.Access;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.regionserver.InternalScanner;
import org.apache.hadoop.hbase.regionserver.Region;

/** Finds an observer that could store cells which the shim never sees, and so cannot index. */
public final class LateObservers {
  /** These matter only if they run after the shim's. */
  private static final List<String> WRITE_HOOKS = Arrays.asList(
      "preBatchMutate", "postMutationBeforeWAL", "postIncrementBeforeWAL", "postAppendBeforeWAL");

  private LateObservers() {}

  /** Its class's name, or null. */
  static String find(Region region, Settings settings) {
    boolean afterShim = false;
    for (RegionCoprocessor coprocessor : Internals.coprocessors(region)) {
      String name = coprocessor.getClass().getName();
      RegionObserver observer = coprocessor.getRegionObserver().orElse(null);
      if (name.equals(HarrowCoprocessor.class.getName())) {
        afterShim = true;
      } else if (observer != null && !name.equals(Access.RIGHTS) && !name.equals(Access.LABELS)
          && !settings.safeWriteObservers.contains(name) && addsCells(observer, afterShim)) {
        return name;
      }
    }
    return null;
  }

  public static void check(Region region, Settings settings) throws Failure {
    String name = find(region, settings);
    if (name != null) {
      throw Failure.noPath("the observer " + name + " may store cells that no index sees; have it"
          + " run before the shim or, if it adds and changes none, list it in"
          + " harrow.safe.write.observers");
    }
  }

  // A hook that returns a scanner decides what a flush or a compaction writes.
  private static boolean addsCells(RegionObserver observer, boolean afterShim) {
    return Arrays.stream(observer.getClass().getMethods())
        .filter(method -> method.getDeclaringClass() != RegionObserver.class)
        .anyMatch(method
            -> (afterShim && WRITE_HOOKS.contains(method.getName()))
                || (method.getName().startsWith("pre")
                    && method.getReturnType() == InternalScanner.class));
  }
}
