#include "admin/copy.h"
#include "admin/listings.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "hbase/catalog.h"
#include "hbase/deploy.h"

namespace harrow::cli {
namespace {

// Null, after saying so, on the embedded store.
hbase::Session* SessionOrSaySo(Context& context, const std::string& table) {
  hbase::Session* session = context.connection().SessionFor(table);
  if (session == nullptr) Say("nothing to do: the embedded store has the engine built in");
  return session;
}

CLI::Option* AddJar(CLI::App& app, std::string& jar) {
  return app
      .add_option("--jar", jar,
                  "Where every server can read the shim (default: on their class path)")
      ->type_name("URI");
}

void WarnOfSnapshots(const std::string& jar) {
  Say(fmt::format(
      "warning: snapshots of an attached table name {}. A server that opens the table or a clone "
      "without it aborts, so keep it in place, or detach first.",
      jar.empty() ? "the shim's class" : "the jar " + Escape(jar)));
}

struct AttachCommand {
  std::string table;
  std::string jar;
  bool dry_run = false;
  bool aggregate_service = false;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    AddJar(app, jar);
    app.add_flag("--aggregate-service", aggregate_service,
                 "Also serve programs that use HBase's AggregationClient");
    app.add_flag("--dry-run", dry_run, "Only prove that every server can load the shim");
  }

  void Run(Context& context) {
    hbase::Session* session = SessionOrSaySo(context, table);
    if (session == nullptr) return;
    jar = hbase::JarUri(jar);
    const size_t servers = hbase::Attach(*session, table, {jar, aggregate_service, dry_run});
    Say(fmt::format("the shim loads on {} server{}; {} {}", servers, servers == 1 ? "" : "s", table,
                    dry_run ? "was not changed" : "is attached"));
    WarnOfSnapshots(jar);
  }
};

struct DetachCommand {
  std::string table;

  void Declare(CLI::App& app) { AddTable(app, table); }

  void Run(Context& context) const {
    if (hbase::Session* session = SessionOrSaySo(context, table)) {
      Say(table + (hbase::Detach(*session, table) ? " is detached" : " was not attached"));
    }
  }
};

struct DoctorCommand {
  std::string table;

  void Declare(CLI::App& app) { AddTable(app, table)->required(false); }

  void Run(Context& context) const {
    context.Print(
        [&](client::ResultSink& sink) { admin::Diagnose(context.connection(), table, sink); });
  }
};

struct CopyCommand {
  admin::Copying copying;
  std::string cluster;

  void Declare(CLI::App& app) {
    AddTable(app, copying.table);
    app.add_option("--to", cluster, "The cluster, as for --hbase")->type_name("WHERE")->required();
    AddParsed(app, "--as", "TABLE", "Its name there (default: the same)",
              [this](const std::string& text) { copying.name = TableName(text); });
    CLI::Option* jar = AddJar(app, copying.jar);
    app.add_flag_callback(
           "--no-attach", [this] { copying.attach = false; }, "Leave the shim off the copy")
        ->excludes(jar);
    app.add_flag("--replace", copying.replace, "First drop any table of that name");
  }

  void Run(Context& context) {
    admin::Connection& from = context.connection();
    admin::Connection to(context.PlaceOnHBase(cluster));
    to.SetDeadline(context.read_options().deadline);
    copying.confirm = [&](const std::string& action) { context.Confirm(action, cluster); };
    const uint64_t rows = admin::Copy(from, to, copying, context.read_options(), context.stats());
    Say(fmt::format("copied {} row{} into {}", rows, rows == 1 ? "" : "s",
                    copying.name.empty() ? copying.table : copying.name));
    if (copying.attach) WarnOfSnapshots(hbase::JarUri(copying.jar));
  }
};

struct SwitchCommand {
  bool paused = false;

  void Declare(CLI::App&) {}

  void Run(Context& context) const {
    if (context.session() == nullptr) {
      Fail(Code::kUsage, "only a cluster has the switch; give --hbase");
    }
    hbase::SetPaused(*context.session(), paused);
    Say(paused ? "the shims now refuse queries" : "the shims now take queries");
  }
};

}  // namespace

void AddClusterCommands(CLI::App& app, Context& context) {
  AddCommand<AttachCommand>(
      app, context, "attach", "Have a table's region servers run its queries",
      "--hbase master:16000 attach file --jar hdfs:///harrow/harrow-shim-" HARROW_VERSION ".jar");
  AddCommand<CopyCommand>(
      app, context, "copy",
      "Copy a table of the embedded store to HBase, with its plugins and indexes",
      "copy file --to master:16000");
  AddCommand<DetachCommand>(app, context, "detach", "Take the shim off a table",
                            "--hbase master:16000 detach file");
  AddCommand<DoctorCommand>(app, context, "doctor",
                            "Say how queries would run on each server, and what to fix",
                            "--hbase master:16000 doctor file");
  AddCommand(app, context, "pause",
             "Stop all queries on the cluster's shims, without reopening regions",
             "--hbase master:16000 pause", SwitchCommand{true});
  AddCommand<SwitchCommand>(app, context, "resume", "Undo pause", "--hbase master:16000 resume");
}

}  // namespace harrow::cli
