// The second pass: the columns that a statement names. A table of HBase's can have any column, but
// DuckDB needs a list. So each mention is given those that the statement could mean by it.
#pragma once

#include "duckdb/query.h"

namespace harrow::duck {

// What DuckDB's failures to find a name have shown. It lasts from one attempt to the next.
class NameRepairs {
 public:
  enum class Repair {
    kOtherLabel,  // A subquery has it as `qualifier`, not `family:qualifier`; or the other way
                  // round.
    kQualifier,   // It is no known column or alias, so it is a qualifier that no sample has.
    kNotSampled,  // A sample has it, but a known column of another source comes first.
  };

  // Returns whether another attempt could get further.
  bool LearnFrom(const db::ErrorData& error);

  // Says that the name at that offset could be repaired so. Returns whether it is to be.
  bool Offer(size_t offset, Repair repair);

 private:
  std::map<size_t, std::set<Repair>> offered_;
  std::map<size_t, std::set<Repair>> tried_;
  std::map<size_t, Repair> chosen_;
};

// Adds to the query's mentions, and respells the names that DuckDB would take otherwise.
void ResolveNames(Query& query, std::span<db::unique_ptr<db::SQLStatement>> statements,
                  NameRepairs& repairs);

}  // namespace harrow::duck
