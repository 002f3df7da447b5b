// What a statement asks for: the server itself answers those about the session.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace harrow::postgres {

struct Command {
  enum class Verb {
    kEmpty,
    kQuery,    // Harrow runs it.
    kWrite,    // Likewise, and it changes a table.
    kCatalog,  // A query of pg_catalog or information_schema.
    kSet,
    kShow,
    kBegin,
    kCommit,
    kRollback,
    kSavepoint,  // Or its release.
    kRollbackTo,
    kDeclareCursor,
    kFetch,
    kCloseCursor,
    kDeallocate,
    kDiscard,
  };

  Verb verb = Verb::kEmpty;
  std::string tag = {};  // What the client is told once it is done.
  std::string sql = {};  // Of a query, or of a cursor.
  // Of a setting, a cursor or a prepared statement. None stands for all.
  std::optional<std::string> name = {};
  std::optional<std::string> value = {};  // Of a setting. None stands for its default.
  bool local = false;                     // A setting lasts only for the transaction.
  uint64_t rows = UINT64_MAX;             // To fetch.
  bool held = false;                      // A cursor outlasts its transaction.
};

// Takes one statement.
Command ReadCommand(const std::string& sql);

// The type of each parameter: as the client has given it, or as the statement shows it.
std::vector<uint32_t> ParameterTypes(const Command& command, std::vector<uint32_t> given);

}  // namespace harrow::postgres
