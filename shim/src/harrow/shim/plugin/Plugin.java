package harrow.shim.plugin;

import static com.google.protobuf.ByteString.copyFromUtf8;

import harrow.shim.proto.Proto;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hbase.client.TableDescriptor;

/** A plugin, as a table's descriptor names it. docs/formats.md has the form. */
public final class Plugin {
  private static final String PREFIX = "harrow.plugin.";

  public final String name;
  public final String hash;

  /** Whether each is enabled, by its name. */
  public final Map<String, Boolean> triggers = new TreeMap<>();

  private final List<String> offers;

  private Plugin(String name, List<String> words, String switches) {
    this.name = name;
    hash = words.get(0);
    offers = words.subList(1, words.size());
    for (String word : switches == null ? new String[0] : switches.split(" +")) {
      triggers.put(word.substring(1), word.startsWith("+"));
    }
  }

  public static List<Plugin> of(TableDescriptor table) {
    List<Plugin> plugins = new ArrayList<>();
    table.getValues().forEach((key, value) -> {
      if (key.toString().startsWith(PREFIX)) {
        String name = key.toString().substring(PREFIX.length());
        plugins.add(new Plugin(name, Arrays.asList(value.toString().split(" ", -1)),
            table.getValue("harrow.triggers." + name)));
      }
    });
    return plugins;
  }

  /** The methods of each of its services. */
  public Map<String, List<String>> services() {
    Map<String, List<String>> services = new TreeMap<>();
    for (String offer : offers) {
      int dot = offer.lastIndexOf('.');
      if (dot > 0) {
        services.computeIfAbsent(offer.substring(0, dot), key -> new ArrayList<>())
            .add(offer.substring(dot + 1));
      }
    }
    return services;
  }

  public Proto.Plugin describe() {
    Proto.Plugin.Builder plugin =
        Proto.Plugin.newBuilder().setName(copyFromUtf8(name)).setHash(copyFromUtf8(hash));
    offers.forEach(offer -> plugin.addOffers(copyFromUtf8(offer)));
    triggers.forEach(
        (trigger, on) -> plugin.addTriggersBuilder().setName(copyFromUtf8(trigger)).setEnabled(on));
    return plugin.build();
  }
}
