#include "embedded/sqlite.h"

#include <sqlite3.h>

#include "base/error.h"
#include "base/escape.h"
#include "embedded/page_checksums.h"

namespace harrow::embedded {

Database::Database(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  constexpr int kBusyWaitMs = 60'000;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path_.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, ChecksumLayer());
  handle_.reset(handle);
  Check(status);
  sqlite3_busy_timeout(handle, kBusyWaitMs);
}

bool Database::read_only() const { return sqlite3_db_readonly(handle_.get(), "main") == 1; }

void Database::ReserveChecksums() const {
  int bytes = kChecksumBytes;
  Check(sqlite3_file_control(handle_.get(), nullptr, SQLITE_FCNTL_RESERVE_BYTES, &bytes));
}

void Database::Check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  if (sqlite3_extended_errcode(handle_.get()) == SQLITE_IOERR_DATA) {
    Fail(Code::kCorrupt, "{} is damaged: a page's checksum does not match", Escape(path_));
  }
  Fail(status == SQLITE_CORRUPT || status == SQLITE_NOTADB ? Code::kCorrupt : Code::kIo, "{}: {}",
       Escape(path_), sqlite3_errmsg(handle_.get()));
}

Database::Statement::Statement(const Database& database, std::string_view sql)
    : database_(database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* statement = nullptr;
  database.Check(sqlite3_prepare_v2(database.handle_.get(), sql.data(),
                                    static_cast<int>(sql.size()), &statement, nullptr));
  statement_.reset(statement);
}

void Database::Statement::Bind(int position, int64_t value) {
  database_.Check(sqlite3_bind_int64(statement_.get(), position, value));
}

void Database::Statement::Bind(int position, std::string_view bytes) {
  // A null pointer would bind NULL.
  database_.Check(sqlite3_bind_blob64(statement_.get(), position, bytes.empty() ? "" : bytes.data(),
                                      bytes.size(), SQLITE_TRANSIENT));
}

bool Database::Statement::Step() {
  const int status = sqlite3_step(statement_.get());
  database_.Check(status);
  return status == SQLITE_ROW;
}

int64_t Database::Statement::Int(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Database::Statement::Bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, data + sqlite3_column_bytes(statement_.get(), column)};
}

Transaction::Transaction(const Database& database, Mode mode) : database_(database) {
  database.Execute(mode == kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3* handle = database_.handle_.get();
  if (sqlite3_get_autocommit(handle) == 0) {
    sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace harrow::embedded
