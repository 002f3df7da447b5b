package harrow.shim.aggregate;

import com.google.protobuf.Service;
import harrow.shim.hbase.Internals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.AggregateImplementation;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.regionserver.Region;

/** HBase's own AggregateImplementation, held to the caller's rights, which it does not check. */
final class StockAggregates {
  private StockAggregates() {}

  static Service start(RegionCoprocessorEnvironment environment) {
    Region region = environment.getRegion();
    Region checked = proxy(Region.class, (self, method, arguments) -> {
      if (method.getName().equals("getScanner")) {
        Internals.checkScan(region, (Scan) arguments[0]);
      }
      return forward(region, method, arguments);
    });
    AggregateImplementation<?, ?, ?, ?, ?> stock = new AggregateImplementation<>();
    try {
      stock.start(proxy(RegionCoprocessorEnvironment.class, (self, method, arguments) -> {
        return method.getName().equals("getRegion") ? checked
                                                    : forward(environment, method, arguments);
      }));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return stock;
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static Object forward(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
