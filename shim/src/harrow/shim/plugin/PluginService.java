package harrow.shim.plugin;

import static com.google.protobuf.ByteString.copyFromUtf8;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.MethodDescriptor;
import harrow.shim.Failure;
import harrow.shim.Runner;
import harrow.shim.proto.Proto;
import harrow.shim.read.Request;
import java.io.IOException;
import java.util.List;

/** A plugin's service under its own name, for stock Java stubs. A call covers the whole region. */
public final class PluginService extends OpaqueService {
  private final Plugin plugin;
  private final Runner runner;

  public PluginService(String name, List<String> methods, Plugin plugin, Runner runner) {
    super(name, methods);
    this.plugin = plugin;
    this.runner = runner;
  }

  @Override
  ByteString call(MethodDescriptor method, ByteString argument) throws IOException {
    Proto.Request.Builder request = Request.forAllOf(runner.region);
    request.getMethodBuilder()
        .setHash(copyFromUtf8(plugin.hash))
        .setName(copyFromUtf8(method.getFullName()))
        .setArgument(argument);
    try {
      return runner.run(new Request(request.build(), runner.region)).getAnswer().getMessage();
    } catch (Failure e) {
      throw e.forStockClient("plugin '" + plugin.name + "': ");
    }
  }
}
