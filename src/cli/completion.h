#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/context.h"

namespace harrow::cli {

// Keywords, functions, tables and columns, as SQL needs them typed.
class Completion {
 public:
  explicit Completion(Context& context) : context_(context) {}

  // Those that begin as `word` does. The columns are those of the tables that the statement names,
  // or else of the first few.
  std::vector<std::string> Complete(std::string_view statement, std::string_view word);

 private:
  std::set<std::string> Names(std::string_view statement);
  const std::set<std::string>& ColumnsOf(api::Lease& lease, const std::string& table);

  Context& context_;
  std::map<std::string, std::set<std::string>> columns_;
};

}  // namespace harrow::cli
