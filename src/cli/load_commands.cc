#include "cli/arguments.h"
#include "cli/commands.h"
#include "host/errors.h"
#include "io/binary_declaration.h"
#include "io/staged_edges.h"
#include "io/staged_file.h"
#include "walk/label.h"

namespace harrow::cli {
namespace {

char ParseSeparator(const std::string& text) {
  const std::string bytes = text == "tab" || text == "\\t" ? "\t" : Unescape(text);
  if (bytes.size() != 1 || static_cast<uint8_t>(bytes[0]) > 127 ||
      bytes.find_first_of("\"\r\n") == 0) {
    Fail(Code::kUsage, "--separator takes `tab` or one ASCII character, but no quote or line end");
  }
  return bytes[0];
}

// What both loads take.
struct Loading {
  std::string table;
  io::FileOptions file{.note = [](std::string_view note) { Say(fmt::format("note: {}", note)); }};
  bool append = false;
  bool replace = false;

  void DeclareCommon(CLI::App& app) {
    AddTable(app, table);
    app.add_option("FILE", file.path,
                   "CSV, TSV or JSON Lines, perhaps gzipped; - is the standard input")
        ->required();
    CLI::Option* adding = app.add_flag("--append", append, "Add to the table's rows");
    app.add_flag("--replace", replace, "Remove the table's rows")->excludes(adding);
    app.add_option("--encoding", file.encoding, "Such as UTF-16 or windows-1252 (default: UTF-8)");
    AddParsed(app, "--separator", "CHAR",
              "Between fields (default: a comma, tab, semicolon or bar)",
              [this](const std::string& text) { file.separator = ParseSeparator(text); });
    AddWhole(app, "--header-line", file.header_line, 1, "Pass over the lines above this one");
    app.add_option("--null", file.nulls, "Take a field with this text as empty")
        ->allow_extra_args(false);
  }

  std::unique_ptr<Table> OpenIfPresent(Cluster& cluster) const {
    try {
      return cluster.Open(table);
    } catch (const Error& error) {
      if (error.code() != Code::kNotFound) throw;
      return nullptr;
    }
  }

  // A load of edges looks only at the table's edges, and any other load only at the rest.
  void PrepareToJoin(Context& context, Table& existing, bool edges) const {
    pb::Request own;
    pb::Request others;
    for (const std::string& family : existing.info().families) {
      ((family == walk::kEdgeFamily) == edges ? own : others).add_families(family);
    }
    const auto holds = [&](const pb::Request& part) {
      return (!part.families().empty() || existing.info().families.empty()) &&
             client::HasRows(existing, {.deadline = context.read_options().deadline}, part);
    };
    const std::string_view noun = edges ? "edges" : "rows";
    if (replace && !others.families().empty() && holds(others)) {
      Fail(Code::kInvalid,
           "--replace would also remove the family {}; `harrow purge` empties only the families "
           "that you name",
           Quote(others.families(0)));
    }
    if (replace) {
      context.Confirm(fmt::format("replace all {} of {}", noun, Quote(table)));
    } else if (!append && holds(own)) {
      Fail(Code::kInvalid, "table {} already holds {}; add --append or --replace", Quote(table),
           noun);
    }
  }

  void Report(uint64_t count, std::string_view noun) const {
    Say(fmt::format("loaded {} {}{} into {}", count, noun, count == 1 ? "" : "s", table));
  }
};

// For an option that is given once for each column.
void AddForColumns(CLI::App& app, const std::string& name, const std::string& type,
                   const std::string& help,
                   const std::function<void(const std::string&, const std::string&)>& take) {
  const auto parse = [=](const std::vector<std::string>& all) {
    for (const std::string& given : all) {
      const size_t equals = given.rfind('=');
      if (equals == std::string::npos) {
        Fail(Code::kUsage, "{} takes {}, not {}", name, type, Quote(given));
      }
      take(given.substr(0, equals), given.substr(equals + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>(name, parse, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

struct LoadCommand : Loading {
  io::StagingOptions staging;

  void Declare(CLI::App& app) {
    DeclareCommon(app);
    AddParsed(app, "--key", "COL,...",
              "The columns that make the row key (default: new keys, in file order)",
              [this](const std::string& list) { staging.key = CLI::detail::split(list, ','); });
    AddBytes(app, "--family", staging.family,
             "The family to write to (default: the table's only one, or d)");
    AddForColumns(app, "--type", "COL=TYPE",
                  "A column's type: integer, decimal, float, date or text",
                  [this](const std::string& column, const std::string& type) {
                    staging.types[column] = io::KindNamed(type);
                  });
    AddForColumns(app, "--binary", "COL=FORM",
                  "Store a column as Java's long, int, short, double, float, boolean or bigdecimal",
                  [this](const std::string& column, const std::string& form) {
                    staging.binary[column] = &io::BinaryFormNamed(form);
                  });
    AddChoice<char>(app, "--decimal-mark", staging.decimal_mark,
                    "Read numbers such as 1,234.5 or 1.234,5", {{".", '.'}, {",", ','}});
    app.add_option("--date-format", staging.date_format, "Read dates of a form such as %d/%m/%Y");
  }

  void Run(Context& context) {
    const std::unique_ptr<Table> existing = OpenIfPresent(context.cluster());
    std::vector<std::string> families;
    if (existing) families = existing->info().families;
    std::erase(families, walk::kEdgeFamily);
    if (staging.family.empty()) staging.family = families.size() == 1 ? families[0] : "d";
    CheckFamilyName(staging.family);
    if (!families.empty()) CheckFamily(existing->info(), staging.family);
    if (existing) PrepareToJoin(context, *existing, false);
    if (existing && append) staging.saved = existing->info().schema;

    io::StagedFile staged(file, staging);
    pb::Schema schema = staged.schema();
    const std::string declaration = io::DeclareBinary(
        table, existing ? existing->info().schema.declaration() : "", staging, staged.columns());
    if (!declaration.empty()) schema.set_declaration(declaration);
    context.cluster().Load(table, {staging.family, schema, replace,
                                   std::bind_front(&io::StagedFile::ForEachRow, &staged)});
    Report(staged.rows(), "row");
  }
};

struct LoadEdgesCommand : Loading {
  io::EdgeColumns columns;

  void Declare(CLI::App& app) {
    DeclareCommon(app);
    app.add_option("--from-column", columns.from, "The vertex that an edge leaves")->required();
    app.add_option("--to-column", columns.to, "The vertex that it reaches")->required();
    app.add_option("--label-column", columns.label, "Its label, for `walk --label`");
    app.add_option("--value-column", columns.value, "Its value, for `walk --edge-where`");
    app.add_flag("--both-ways", columns.both_ways, "Also add each edge in reverse");
  }

  void Run(Context& context) {
    const std::unique_ptr<Table> existing = OpenIfPresent(context.cluster());
    if (existing) PrepareToJoin(context, *existing, true);
    io::StagedEdges staged(file, columns);
    context.cluster().Load(
        table, {std::string(walk::kEdgeFamily), existing ? existing->info().schema : pb::Schema(),
                replace, std::bind_front(&io::StagedEdges::ForEachRow, &staged)});
    Report(staged.edges(), "edge");
  }
};

}  // namespace

void AddLoadCommands(CLI::App& app, Context& context) {
  AddCommand<LoadCommand>(app, context, "load",
                          "Load CSV or JSON Lines into a table, and save its columns' types",
                          "load file chunks.csv --key id --family info");
  AddCommand<LoadEdgesCommand>(app, context, "load-edges", "Load a file of a graph's edges",
                               "load-edges routes routes.csv --from-column from --to-column to");
}

}  // namespace harrow::cli
