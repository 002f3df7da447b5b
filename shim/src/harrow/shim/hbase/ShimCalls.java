package harrow.shim.hbase;

import com.google.protobuf.Message;
import harrow.shim.proto.Proto;
import java.io.IOException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.ipc.CoprocessorRpcUtils;
import org.apache.hadoop.hbase.ipc.HBaseRpcController;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hbase.thirdparty.com.google.protobuf.ServiceException;

/** Calls the shim of one region on one server, once. It uses private classes: see Internals. */
public final class ShimCalls {
  private ShimCalls() {}

  public static Proto.Reply call(Connection connection, ServerName server, RegionInfo region,
      String method, Message request, int priority, int timeoutMs) throws IOException {
    ClusterConnection cluster = (ClusterConnection) connection;
    HBaseRpcController controller = cluster.getRpcControllerFactory().newController();
    controller.setCallTimeout(timeoutMs);
    controller.setPriority(priority);
    try {
      return (Proto.Reply) CoprocessorRpcUtils.getResponse(
          cluster.getClient(server).execService(controller,
              CoprocessorRpcUtils.getCoprocessorServiceRequest(
                  Proto.HarrowService.getDescriptor().findMethodByName(method), request,
                  region.getStartKey(), region.getRegionName())),
          Proto.Reply.getDefaultInstance());
    } catch (ServiceException e) {
      throw ProtobufUtil.getRemoteException(e);
    }
  }
}
