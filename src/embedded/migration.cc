#include "embedded/migration.h"

#include "base/error.h"
#include "base/escape.h"
#include "embedded/page_checksums.h"

namespace harrow::embedded {
namespace {

int64_t FormatOf(const Database& catalog) { return catalog.Number("PRAGMA user_version"); }

// Format 2 added this table. A store that cannot be written gets it for this connection alone.
void AddIndexesTable(const Database& catalog) {
  constexpr std::string_view kTable =
      "TABLE indexes (table_id INTEGER NOT NULL, position INTEGER NOT NULL, entry BLOB NOT NULL,"
      " PRIMARY KEY (table_id, position))";
  if (catalog.read_only()) return catalog.Execute(fmt::format("CREATE TEMP {}", kTable));
  Transaction transaction(catalog, Transaction::kWrite);
  if (FormatOf(catalog) != 1) return;  // Another process was first.
  catalog.Execute(fmt::format("CREATE {}", kTable));
  catalog.Execute("PRAGMA user_version = 2");
  transaction.Commit();
}

}  // namespace

// Format 3 is format 2 with a checksum in each page, which nothing above page_checksums.cc sees. To
// add them would mean a new file, which is not safe beside processes that have the old one open.
void Migrate(const Database& catalog) {
  const int64_t format = FormatOf(catalog);
  if (format < 1 || format > kChecksumFormat) {
    Fail(Code::kUnsupported, "{} has format {}, and this Harrow reads up to {}: upgrade Harrow",
         Escape(catalog.path()), format, kChecksumFormat);
  }
  if (format == 1) AddIndexesTable(catalog);
}

}  // namespace harrow::embedded
