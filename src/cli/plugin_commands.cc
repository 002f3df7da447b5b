#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/crash_guard.h"
#include "cli/plugin_sources.h"
#include "cli/proto_method.h"
#include "client/plugins.h"
#include "client/run.h"

namespace harrow::cli {
namespace {

struct NewPluginCommand {
  std::string folder;

  void Declare(CLI::App& app) {
    app.add_option("NAME", folder, "The folder to create, which names the handler")->required();
  }

  void Run(Context&) const {
    std::filesystem::path path = folder;
    if (!path.has_filename()) path = path.parent_path();
    WriteProject(path);
    Say(
        fmt::format("next:\n  cmake -S {0} -B {0}/build && cmake --build {0}/build\n"
                    "  harrow plugin add TABLE {0}/build/{1}.so\n  harrow run TABLE {1}",
                    Escape(path.native()), path.filename().native()));
  }
};

struct StubsCommand {
  std::string proto;
  std::string header;

  void Declare(CLI::App& app) {
    app.add_option("PROTO", proto, "A .proto file")->required();
    app.add_option("HEADER", header, "The file to write")->required();
  }

  void Run(Context&) const { WriteStubs(proto, header); }
};

struct AddPluginCommand {
  std::string table;
  std::string path;
  std::optional<std::string> name;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("FILE", path, "The shared object")->required();
    app.add_option("--name", name, "The plugin's name (default: the file's, less its ending)");
  }

  void Run(Context& context) const {
    const std::string binary = client::ReadPlugin(path);
    const std::string chosen = name.value_or(std::filesystem::path(path).stem());
    GuardAgainst("plugin " + Quote(chosen), {});
    const pb::Plugin added = client::AddPlugin(context.Lease().cluster(), table, chosen, binary);
    std::vector<std::string> parts(added.offers().begin(), added.offers().end());
    for (const pb::Plugin::Trigger& trigger : added.triggers()) {
      parts.push_back("trigger " + trigger.name() + (trigger.enabled() ? "" : " (disabled)"));
    }
    Say(fmt::format("{} has plugin {}: {}", table, chosen, fmt::join(parts, ", ")));
  }
};

void ShowPlugins(Context& context, const std::string& table) {
  context.Print(context.client().Plugins(table));
}

struct RemovePluginCommand {
  std::string table;
  std::string name;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("NAME", name, "The plugin, as `plugin list` names it")->required();
  }

  void Run(Context& context) const { context.client().RemovePlugin(table, name); }
};

void GuardOffer(Context& context, const std::string& offer) {
  GuardAgainst("the plugin that has " + Quote(offer), context.timeout_seconds());
}

struct RunHandlerCommand {
  client::HandlerCall call;
  std::vector<std::string> parameters;

  void Declare(CLI::App& app) {
    AddTable(app, call.table);
    app.add_option("HANDLER", call.handler, "As `plugin list` names it")->required();
    AddRange(app, call.range);
    AddWhere(app, call.where);
    app.add_option("--param", parameters, "A parameter for the handler")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    app.add_flag("--each", call.each, "Show each range's own result");
  }

  void Run(Context& context) {
    for (const std::string& text : parameters) {
      const size_t equals = text.find('=');
      if (equals == std::string::npos ||
          !call.parameters.emplace(text.substr(0, equals), Unescape(text.substr(equals + 1)))
               .second) {
        Fail(Code::kUsage, "--param takes NAME=VALUE, and each name once, not {}", Quote(text));
      }
    }
    GuardOffer(context, call.handler);
    context.Print([&](api::Lease& lease, client::ResultSink& sink) {
      std::vector<print::Document> rows;
      for (const auto& [range, bytes] :
           client::RunHandler(lease.cluster(), call, lease.options, lease.stats)) {
        for (print::Document& row : print::RowsOf(print::ParseCbor(bytes))) {
          if (call.each) {
            row.keys.insert(row.keys.begin(),
                            {{.scalar = std::string("start")}, {.scalar = std::string("stop")}});
            row.items.insert(row.items.begin(), {{.scalar = range.start}, {.scalar = range.stop}});
          }
          rows.push_back(std::move(row));
        }
      }
      CancelTimeout();
      print::Tabulate(rows, sink);
    });
  }
};

struct CallCommand {
  client::MethodCall call;
  std::string json;
  std::optional<std::string> proto;

  void Declare(CLI::App& app) {
    AddTable(app, call.table);
    app.add_option("METHOD", call.method, "As package.Service.method")->required();
    app.add_option("JSON", json, "The request")->required();
    AddRange(app, call.range);
    app.add_option("--proto", proto, "For a Java endpoint: the file that declares it")
        ->type_name("FILE");
  }

  void Run(Context& context) {
    std::optional<ProtoFiles> files;
    call.may_be_java = proto.has_value();
    call.make_argument = [&](std::optional<std::string_view> set) {
      return files.emplace(set ? std::string(*set) : CompileProto(*proto))
          .RequestFromJson(call.method, json);
    };
    GuardOffer(context, call.method);
    context.Print([&](api::Lease& lease, client::ResultSink& sink) {
      std::vector<print::Document> rows;
      for (const client::Outcome& reply :
           client::CallMethod(lease.cluster(), call, lease.options, lease.stats)) {
        rows.push_back(print::RowsOf(files->ReadReply(call.method, reply.bytes)).front());
      }
      CancelTimeout();
      print::Tabulate(rows, sink);
    });
  }
};

}  // namespace

void AddPluginCommands(CLI::App& app, Context& context) {
  CLI::App& plugin =
      *app.add_subcommand("plugin", "Write and install your own C++")->require_subcommand(1);
  AddCommand<NewPluginCommand>(plugin, context, "new", "Write a project to start from",
                               "plugin new sizes");
  AddCommand<AddPluginCommand>(plugin, context, "add", "Install a plugin on a table, or replace it",
                               "plugin add file sizes/build/sizes.so");
  AddCommand(plugin, context, "list", "List a table's handlers, methods and triggers",
             "plugin list file", TableCommand{ShowPlugins});
  AddCommand<RemovePluginCommand>(plugin, context, "remove", "Take a plugin off a table",
                                  "plugin remove file sizes");
  AddCommand<StubsCommand>(plugin, context, "stubs", "Write the C++ stubs of a .proto file",
                           "plugin stubs sizes.proto sizes.harrow.h");
  AddCommand<RunHandlerCommand>(app, context, "run",
                                "Run a plugin's handler, and reduce its states",
                                "run file count_and_sum --param columns=f:a,f:b");
  AddCommand<CallCommand>(app, context, "call", "Call a protobuf method on each region",
                          R"(call file RowCountService.getSizes '{"columns": "Qiniu;Jinshan"}')");
}

}  // namespace harrow::cli
