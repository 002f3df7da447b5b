package harrow.shim;

import com.google.protobuf.Descriptors.MethodDescriptor;
import java.io.IOException;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Presents an Endpoint to HBase as harrow.pb.HarrowService. */
final class HarrowService extends OpaqueService {
  private static final Logger LOG = LoggerFactory.getLogger(HarrowService.class);

  private volatile Endpoint endpoint;
  private volatile String refusal = "the shim has not started";

  HarrowService() {
    super("harrow.pb.HarrowService",
        Arrays.asList("Run", "Describe", "Fetch", "Inspect", "Hop", "Delete", "Probe", "Vouch",
            "Backfill", "Shed"));
  }

  void serve(Endpoint started) {
    endpoint = started;
  }

  void refuse(String reason) {
    refusal = reason;
  }

  @Override
  Fields call(MethodDescriptor method, Fields request) throws IOException {
    try {
      return dispatch(method.getName(), request);
    } catch (Failure e) {
      return e.toReply();
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("A Harrow call failed; its client will scan instead", e);
      return Failure.noPath("the shim failed: " + e).toReply();
    }
  }

  Endpoint endpoint() throws Failure {
    if (endpoint == null) {
      throw Failure.noPath(refusal);
    }
    return endpoint;
  }

  private Fields dispatch(String method, Fields request) throws IOException {
    switch (method) {
      case "Run":
        return endpoint().run(request);
      case "Hop":
        return HopServer.serve(endpoint().runner, request);
      case "Delete":
        return endpoint().delete(request);
      case "Vouch":
        return endpoint().vouch(request);
      case "Shed":
        return endpoint().shed(request);
      case "Probe":
        return endpoint().lookUp(request);
      case "Backfill":
        return endpoint().backfill(request);
      case "Describe":
        return endpoint().describe();
      case "Fetch":
        return endpoint().fetch(request);
      default:
        return endpoint().inspect();
    }
  }
}
