#include <absl/strings/escaping.h>

#include <csignal>
#include <iostream>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "hbase/rpc/ticket.h"
#include "load/small_file.h"
#include "postgres/server.h"
#include "postgres/settings.h"

namespace harrow::cli {
namespace {

std::atomic<bool> stop_serving = false;

std::string ReadPassword(const std::string& file) {
  std::string text = load::ReadSmallFile(file, file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.empty() || text.find_first_of(std::string("\r\n") + '\0') != std::string::npos) {
    Fail(Code::kInvalid, "{} must hold a password, on one line of UTF-8", Escape(file));
  }
  return text;
}

struct ServeCommand {
  postgres::ServerOptions options;
  std::optional<std::string> password_file;

  void Declare(CLI::App& app) {
    app.add_option("--listen", options.listen,
                   "Where to listen (default 127.0.0.1:5432). Port 0 is any free one")
        ->type_name("HOST:PORT");
    app.add_option("--password-file", password_file, "The password (default: a fresh one)")
        ->type_name("FILE");
    app.add_flag("--allow-writes", options.allow_writes, "Take statements that change tables too");
    CLI::Option* certificate =
        app.add_option("--tls-cert", options.tls_certificate,
                       "A certificate chain in PEM. Any address but loopback needs one")
            ->type_name("FILE");
    CLI::Option* key = app.add_option("--tls-key", options.tls_key, "Its key, in PEM")
                           ->type_name("FILE")
                           ->needs(certificate);
    certificate->needs(key);
    AddWhole(app, "--max-connections", options.max_connections, 1,
             "Refuse more than this many (default 64)");
    AddParsed(app, "--idle-timeout", "SECONDS",
              "Close a connection that is silent for this long (default 3600)",
              [this](const std::string& text) {
                options.idle_timeout =
                    std::chrono::seconds(ParseWhole("--idle-timeout", text, 1, INT32_MAX));
              });
  }

  void Run(Context& context) {
    constexpr size_t kStatementBytes = 256 << 20;
    const std::shared_ptr<api::State> client = context.StateForServer(kStatementBytes);
    if (client->timeout) options.statement_timeout = *client->timeout;
    options.password = password_file ? ReadPassword(*password_file)
                                     : absl::BytesToHexString(postgres::RandomBytes(16));
    postgres::Server server(options, client);
    const std::string identity = Identity(client);

    std::signal(SIGPIPE, SIG_IGN);
    for (const int signal : {SIGINT, SIGTERM}) {
      std::signal(signal, [](int) { stop_serving = true; });
    }
    std::cout << fmt::format("postgresql://{}{}@{}/{}{}", postgres::kUser,
                             password_file ? "" : ":" + options.password, server.address(),
                             postgres::kDatabase, options.tls_key.empty() ? "" : "?sslmode=require")
              << std::endl;
    Say(fmt::format("serving {}, {}; Ctrl-C stops", identity,
                    options.allow_writes ? "with writes" : "read-only"));
    server.Run(stop_serving);
  }

  // It also proves that the tables can be reached.
  static std::string Identity(const std::shared_ptr<api::State>& client) {
    api::Lease lease(client);
    if (client->place.kind != admin::Place::Kind::kHFiles) lease.cluster().ListTables();
    const hbase::Session* session = lease.connection().session();
    if (session == nullptr) return Escape(client->place.where);
    return fmt::format(
        "{} to every client as the HBase user {}", Escape(client->place.where),
        Quote(hbase::UserOf(hbase::ChooseLogin(session->login, session->address.login))));
  }
};

}  // namespace

void AddServeCommand(CLI::App& app, Context& context) {
  AddCommand<ServeCommand>(app, context, "serve",
                           "Serve SQL to psql, JDBC and dashboards, as PostgreSQL does",
                           "serve --listen 127.0.0.1:5432");
}

}  // namespace harrow::cli
