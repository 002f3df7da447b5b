#include "cli/arguments.h"
#include "cli/commands.h"
#include "load/csv_quoting.h"
#include "load/staged_column.h"

namespace harrow::cli {
namespace {

char ParseSeparator(const std::string& text) {
  const std::string bytes = text == "tab" || text == "\\t" ? "\t" : Unescape(text);
  if (bytes.size() != 1 || !load::CanSeparate(bytes[0])) {
    Fail(Code::kUsage, "--separator takes `tab` or one ASCII character, but no quote or line end");
  }
  return bytes[0];
}

// What both loads take.
struct Loading {
  std::string table;
  std::string path;
  FileOptions file;

  void DeclareCommon(CLI::App& app) {
    AddTable(app, table);
    app.add_option("FILE", path,
                   "CSV, TSV, JSON Lines or Parquet, perhaps gzipped; - is the standard input")
        ->required();
    CLI::Option* adding = app.add_flag_callback(
        "--append", [this] { file.mode = FileOptions::Mode::kAppend; }, "Add to the table's rows");
    app.add_flag_callback(
           "--replace", [this] { file.mode = FileOptions::Mode::kReplace; },
           "Remove the table's rows")
        ->excludes(adding);
    app.add_option("--encoding", file.encoding, "Such as UTF-16 or windows-1252 (default: UTF-8)");
    AddParsed(app, "--separator", "CHAR",
              "Between fields (default: a comma, tab, semicolon or bar)",
              [this](const std::string& text) { file.separator = ParseSeparator(text); });
    AddWhole(app, "--header-line", file.header_line, 1, "Pass over the lines above this one");
    app.add_option("--null", file.nulls, "Take a field with this text as empty")
        ->allow_extra_args(false);
    AddParsed(app, "--columns", "NAME,...", "The columns of a file that has no header",
              [this](const std::string& list) {
                for (const std::string& name : CLI::detail::split(list, ',')) {
                  file.columns.push_back(CLI::detail::trim_copy(name));
                }
              });
    AddParsed(app, "--quoting", "doubled|backslash|escapes|none",
              "How fields hold quotes and separators (default: as the file shows)",
              [this](const std::string& name) { load::QuotingNamed(file.quoting = name); });
    AddChoice<FileOptions::Totals>(
        app, "--totals", file.totals, "What to do with rows of totals (default: refuse the file)",
        {{"skip", FileOptions::Totals::kSkip}, {"keep", FileOptions::Totals::kKeep}});
    app.add_flag("--escaped", file.escaped, "Undo what --format csv did to bytes and formulas");
  }

  const FileOptions& Options(Context& context) {
    file.raw_formulas = !context.print_options().escape_formulas;
    if (file.raw_formulas && file.escaped) {
      Fail(Code::kUsage, "give --escaped or --raw-formulas, but not both");
    }
    return file;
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
  RowLayout layout;

  void Declare(CLI::App& app) {
    DeclareCommon(app);
    AddParsed(app, "--key", "COL,...",
              "The columns that make the row key (default: new keys, in file order)",
              [this](const std::string& list) { layout.key = CLI::detail::split(list, ','); });
    AddBytes(app, "--family", layout.family,
             "The family to write to (default: the table's only one, or d)");
    AddForColumns(app, "--type", "COL=TYPE",
                  "A column's type: integer, decimal, decimal(p,s), float, date, timestamp, "
                  "timestamptz, boolean, text or bytes",
                  [this](const std::string& column, const std::string& type) {
                    load::TypeNamed(layout.types[column] = type);
                  });
    AddForColumns(app, "--binary", "COL=FORM",
                  "Store a column as Java's long, int, short, double, float, boolean or bigdecimal",
                  [this](const std::string& column, const std::string& form) {
                    load::BinaryFormNamed(layout.binary[column] = form);
                  });
    AddChoice<std::optional<char>>(app, "--decimal-mark", layout.decimal_mark,
                                   "Read numbers such as 1,234.5 or 1.234,5",
                                   {{".", '.'}, {",", ','}});
    app.add_option("--date-format", layout.date_format, "Read dates of a form such as %d/%m/%Y");
  }

  void Run(Context& context) {
    const FileOptions& options = Options(context);
    Report(context.client().Load(table, path, layout, options).count, "row");
  }
};

struct LoadEdgesCommand : Loading {
  EdgeLayout columns;

  void Declare(CLI::App& app) {
    DeclareCommon(app);
    app.add_option("--from-column", columns.from, "The vertex that an edge leaves")->required();
    app.add_option("--to-column", columns.to, "The vertex that it reaches")->required();
    app.add_option("--label-column", columns.label, "Its label, for `walk --label`");
    app.add_option("--value-column", columns.value, "Its value, for `walk --edge-where`");
    app.add_flag("--both-ways", columns.both_ways, "Also add each edge in reverse");
  }

  void Run(Context& context) {
    const FileOptions& options = Options(context);
    Report(context.client().LoadEdges(table, path, columns, options).count, "edge");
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
