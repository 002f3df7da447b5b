// The reads of tables that DuckDB asks for.
#pragma once

#include "full/tables.h"

namespace harrow::full {

class Scans {
 public:
  Scans(Run& run, Tables& tables) : run_(run), tables_(tables) {}

  // These two are as in Host. The first begins a run.
  void ExpectReads(size_t count);
  std::unique_ptr<LaneReader> Read(const Scan& scan);

  // Takes how much further one read has come.
  void Report(uint64_t rows, double share);

 private:
  class Reader;

  Run& run_;
  Tables& tables_;
  std::atomic<int> reading_ = 0;  // The reads under way.
  std::mutex mutex_;              // Guards all below.
  size_t expected_ = 1;
  uint64_t rows_ = 0;
  double shares_ = 0;
};

}  // namespace harrow::full
