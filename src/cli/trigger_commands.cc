#include "cli/arguments.h"
#include "cli/commands.h"

namespace harrow::cli {
namespace {

void ShowTriggers(Context& context, const std::string& table) {
  context.Print(context.client().Triggers(table));
}

struct SwitchTriggersCommand {
  bool enable = false;
  std::string table;
  std::optional<std::string> name;

  void Declare(CLI::App& app) {
    AddTable(app, table);
    app.add_option("NAME", name, "The trigger (default: all of the table's)");
  }

  void Run(Context& context) const { context.client().SwitchTriggers(table, enable, name); }
};

}  // namespace

void AddTriggerCommands(CLI::App& app, Context& context) {
  CLI::App& group =
      *app.add_subcommand("trigger", "List or switch the triggers that plugins have added");
  group.require_subcommand(1);
  AddCommand(group, context, "list", "List a table's triggers", "trigger list file",
             TableCommand{ShowTriggers});
  AddCommand(group, context, "enable", "Turn triggers on again", "trigger enable file audit",
             SwitchTriggersCommand{.enable = true});
  AddCommand<SwitchTriggersCommand>(group, context, "disable", "Turn triggers off",
                                    "trigger disable file audit");
}

}  // namespace harrow::cli
