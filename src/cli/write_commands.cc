#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

// `put` and `delete`.
struct MutateCommand {
  bool put = false;
  std::string table;
  std::string row;
  std::optional<std::string> column;
  std::string value;
  int64_t timestamp = kEndOfTime;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    AddBytes(app, "ROW", row, "The row key")->required();
    AddParsed(app, "COLUMN", "BYTES",
              put ? "family:qualifier" : "family[:qualifier] (default: the whole row)",
              [this](const std::string& text) { column = Unescape(text); })
        ->required(put);
    if (put) AddBytes(app, "VALUE", value, "The value")->required();
    AddWhole(app, "--timestamp", timestamp, 0,
             put ? "The cell's time in ms (default: now)"
                 : "Delete versions up to this time in ms (default: now)");
  }

  void Run(Context& context) const {
    if (column && column->empty()) CheckFamilyName("");  // An empty argument must not mean the row.
    context.client().Write(
        table, {{row, column.value_or(""), put ? std::optional(value) : std::nullopt, timestamp}});
  }
};

}  // namespace

void AddWriteCommands(CLI::App& app, Context& context) {
  AddCommand(app, context, "put", "Write one cell", "put file row1 info:chunksize 4096",
             MutateCommand{.put = true});
  AddCommand<MutateCommand>(app, context, "delete", "Delete a row, a family of it, or a column",
                            "delete file row1 info:chunksize");
}

}  // namespace harrow::cli
