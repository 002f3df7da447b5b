#include "load/binary_declaration.h"

#include "base/escape.h"
#include "sql/declaration.h"
#include "sql/sql_text.h"

namespace harrow::load {
namespace {

std::string BinaryItem(const std::string& family, const std::string& column,
                       const BinaryForm& form) {
  return fmt::format("{} BINARY {} FROM {}", sql::SqlName(column), form.name,
                     sql::SqlString(family + ":" + column));
}

// Text of the right length would be read as a wrong number, and a number as wrong text.
void CheckDeclared(const sql::Declaration& declaration, const StagingOptions& load,
                   const std::string& column) {
  const BinaryForm* form = load.binary.contains(column) ? load.binary.at(column) : nullptr;
  bool declared = false;
  for (const sql::Declared& it : declaration.columns) {
    if (it.column != column && it.column != load.family + ":" + column) continue;
    if (it.binary && (form == nullptr || form->name != it.type)) {
      Fail(Code::kInvalid, "column {} is declared BINARY {}, so its load needs --binary {}={}",
           Quote(column), it.type, Escape(column), it.type);
    }
    declared |= it.binary;
  }
  if (form == nullptr || declared) return;
  const auto holds_text = [&](const pb::Schema::Field& it) {
    return it.family() == load.family && it.qualifier() == column &&
           it.kind() != pb::Schema::UNKNOWN;
  };
  if (load.saved && std::ranges::any_of(load.saved->fields(), holds_text)) {
    Fail(Code::kInvalid, "column {} already holds text, so --binary needs --replace",
         Quote(column));
  }
  if (!declaration.empty()) {
    Fail(Code::kInvalid, "the table has a declaration; first add to it: {}",
         Escape(BinaryItem(load.family, column, *form)));
  }
}

}  // namespace

std::string DeclareBinary(const std::string& table, const std::string& saved,
                          const StagingOptions& load, const std::vector<std::string>& columns) {
  const sql::Declaration declaration = sql::ParseDeclaration(saved);
  std::vector<std::string> items;
  for (const std::string& column : columns) {
    CheckDeclared(declaration, load, column);
    if (load.binary.contains(column)) {
      items.push_back(BinaryItem(load.family, column, *load.binary.at(column)));
    }
  }
  if (items.empty() || !declaration.empty()) return saved;
  std::string made = sql::SqlDeclaration(table, items);
  sql::ParseDeclaration(made);  // A column may have a name that is taken.
  return made;
}

}  // namespace harrow::load
