package harrow.shim;

import com.google.protobuf.Service;
import java.util.Collections;
import java.util.Optional;
import org.apache.hadoop.hbase.CoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The class that a table or hbase.coprocessor.region.classes names. There is one for each region.
 *
 * <p>Whatever these methods throw would abort the region server, so they throw nothing.
 */
public final class HarrowCoprocessor implements RegionCoprocessor {
  private static final Logger LOG = LoggerFactory.getLogger(HarrowCoprocessor.class);

  private final HarrowService service = new HarrowService();
  private Endpoint endpoint;
  private volatile Optional<RegionObserver> observer = Optional.empty();

  public Runner runner() throws Failure {
    return service.endpoint().runner;
  }

  /** HBase asks before it calls start. */
  @Override
  public Iterable<Service> getServices() {
    return Collections.singletonList(service);
  }

  /** Empty unless the table needs it, so that other tables' writes pay nothing. */
  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return observer;
  }

  @Override
  @SuppressWarnings("rawtypes") // HBase declares it so.
  public void start(CoprocessorEnvironment environment) {
    try {
      RegionCoprocessorEnvironment region = (RegionCoprocessorEnvironment) environment;
      // First, so that writes are refused if the rest fails.
      observer = WriteObserver.ifNeeded(service, region.getRegion().getTableDescriptor());
      endpoint = new Endpoint(region);
      service.serve(endpoint);
    } catch (Throwable e) {
      service.refuse("the shim did not start: " + e);
      LOG.error("Harrow did not start; its queries will scan instead", e);
    }
  }

  @Override
  @SuppressWarnings("rawtypes")
  public void stop(CoprocessorEnvironment environment) {
    try {
      if (endpoint != null) {
        endpoint.close();
      }
    } catch (Throwable e) {
      LOG.error("Harrow did not stop cleanly", e);
    }
  }
}
