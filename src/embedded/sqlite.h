#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace harrow::embedded {

// The little of SQLite that the store needs. Strings are stored as blobs. Use from one thread.
class Database {
 public:
  class Statement {
   public:
    // Moves to the next row. Returns false if there is none.
    bool Step();
    int64_t Int(int column) const;
    std::string Bytes(int column) const;

   private:
    friend class Database;
    Statement(const Database& database, std::string_view sql);
    void Bind(int position, int64_t value);
    void Bind(int position, std::string_view bytes);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  explicit Database(std::string path);

  const std::string& path() const { return path_; }
  bool read_only() const;

  // For one that is still empty.
  void ReserveChecksums() const;

  template <class... Parameters>
  Statement Query(std::string_view sql, const Parameters&... parameters) const {
    Statement statement(*this, sql);
    [[maybe_unused]] int position = 0;
    (statement.Bind(++position, parameters), ...);
    return statement;
  }

  template <class... Parameters>
  void Execute(std::string_view sql, const Parameters&... parameters) const {
    for (Statement statement = Query(sql, parameters...); statement.Step();) {
    }
  }

  // The first column of the first row, or 0 if there is none.
  template <class... Parameters>
  int64_t Number(std::string_view sql, const Parameters&... parameters) const {
    Statement statement = Query(sql, parameters...);
    return statement.Step() ? statement.Int(0) : 0;
  }

 private:
  friend class Transaction;
  void Check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Rolls back unless it is committed.
class Transaction {
 public:
  enum Mode { kRead, kWrite };

  Transaction(const Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit() { database_.Execute("COMMIT"); }

 private:
  const Database& database_;
};

}  // namespace harrow::embedded
