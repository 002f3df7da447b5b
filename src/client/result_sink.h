#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/value.h"
#include "column/result.h"

namespace harrow::client {

// Takes a result row by row. A listing writes to one; a stream is poured into one.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  virtual void Begin(const std::vector<std::string>& labels) = 0;
  virtual void Add(const Row& row) = 0;
  // The marked fields hold JSON.
  virtual void AddNested(const Row& row, const std::vector<bool>&) { Add(row); }

  // Pulls a whole result, in place of those. A sink that can take columns does so here.
  virtual void Pour(ResultStream& result);
};

// For a caller that knows the labels.
class RowVisitor : public ResultSink {
 public:
  explicit RowVisitor(std::function<void(const Row&)> visit) : visit_(std::move(visit)) {}
  void Begin(const std::vector<std::string>&) override {}
  void Add(const Row& row) override { visit_(row); }

 private:
  std::function<void(const Row&)> visit_;
};

}  // namespace harrow::client
