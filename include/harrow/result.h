// A result that is read as it arrives, in typed columns.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harrow/arrow.h"
#include "harrow/progress.h"
#include "harrow/sql.h"

namespace harrow {

namespace api {
struct Running;
}

struct ResultColumn {
  enum class Type {
    kBoolean,
    kInteger,  // Of 64 bits.
    kDecimal,
    kDouble,
    kDate,
    kTimestamp,
    kTimestampTz,
    kText,  // UTF-8.
    kBytes,
  };

  std::string name;
  Type type = Type::kText;
  int precision = 0;  // These two are of a kDecimal.
  int scale = 0;
};

// Read it in one way: by Next(), through ExportStream() or with Collect(). One thread at a time may
// do that. It may outlive its client, and to destroy it ends the query. Once a method has thrown,
// those that read throw again.
class QueryResult {
 public:
  explicit QueryResult(std::shared_ptr<api::Running> running) : running_(std::move(running)) {}

  // It waits for a sample of the rows, or for all of a grouped or sorted result.
  const std::vector<ResultColumn>& schema();
  void ExportSchema(ArrowSchema* out);

  // Gives the next rows as a struct array, which the caller releases. Returns false at the end.
  bool Next(ArrowArray* out);

  // The stream shares the query with this object, and either may be released first.
  void ExportStream(ArrowArrayStream* out);

  // All the rows as text, as Client::Query() gives them.
  Answer Collect(const EachRow& each_row = {});

  // After the last row: an answer with no rows, but with the notes and counts.
  Answer Summary() const;

  // These two are safe from any thread. After Cancel() a read throws kTimeout, within a page.
  void Cancel();
  Progress progress() const;

 private:
  friend struct api::Running;

  std::shared_ptr<api::Running> running_;
};

}  // namespace harrow
