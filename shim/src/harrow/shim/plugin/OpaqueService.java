package harrow.shim.plugin;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.ServiceDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.RpcCallback;
import com.google.protobuf.RpcController;
import com.google.protobuf.Service;
import com.google.protobuf.UnknownFieldSet;
import harrow.shim.hbase.Internals;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.DoNotRetryIOException;

/**
 * A service whose messages the shim does not know. They are declared empty, and travel as unknown
 * fields.
 */
abstract class OpaqueService implements Service {
  private final ServiceDescriptor descriptor;

  OpaqueService(String fullName, List<String> methods) {
    int dot = fullName.lastIndexOf('.');
    String name = fullName.substring(dot + 1);
    FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder().setName("opaque.proto");
    if (dot > 0) {
      file.setPackage(fullName.substring(0, dot));
    }
    String type = name + "Message";
    file.addMessageTypeBuilder().setName(type);
    ServiceDescriptorProto.Builder service = file.addServiceBuilder().setName(name);
    for (String method : methods) {
      service.addMethodBuilder().setName(method).setInputType(type).setOutputType(type);
    }
    try {
      descriptor =
          FileDescriptor.buildFrom(file.build(), new FileDescriptor[0]).getServices().get(0);
    } catch (DescriptorValidationException e) {
      throw new IllegalArgumentException(fullName + " cannot name a service", e);
    }
  }

  /** The class of an exception tells the client whether to retry. */
  abstract ByteString call(MethodDescriptor method, ByteString request) throws IOException;

  @Override
  public void callMethod(MethodDescriptor method, RpcController controller, Message request,
      RpcCallback<Message> done) {
    DynamicMessage.Builder reply = DynamicMessage.newBuilder(method.getOutputType());
    try {
      reply.setUnknownFields(UnknownFieldSet.parseFrom(call(method, request.toByteString())));
    } catch (InvalidProtocolBufferException e) {
      Internals.failCall(controller, new DoNotRetryIOException("the reply is malformed", e));
    } catch (IOException e) {
      Internals.failCall(controller, e);
    }
    done.run(reply.build());
  }

  @Override
  public ServiceDescriptor getDescriptorForType() {
    return descriptor;
  }

  @Override
  public Message getRequestPrototype(MethodDescriptor method) {
    return DynamicMessage.getDefaultInstance(method.getInputType());
  }

  @Override
  public Message getResponsePrototype(MethodDescriptor method) {
    return DynamicMessage.getDefaultInstance(method.getOutputType());
  }
}
