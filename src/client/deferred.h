#pragma once

#include <functional>
#include <memory>

#include "column/result.h"

namespace harrow::client {

// A result whose fields are known only once its work has begun. That waits for its first use.
class Deferred : public ResultStream {
 public:
  using Start = std::function<std::unique_ptr<ResultStream>()>;

  explicit Deferred(Start start) : start_(std::move(start)) {}

  const std::vector<ResultField>& fields() const override {
    static const std::vector<ResultField> kNone;
    return failure_ ? kNone : Started().fields();
  }
  std::optional<ResultBatch> Next() override { return Started().Next(); }
  bool CanRewind() const override { return Started().CanRewind(); }
  void Rewind() override { Started().Rewind(); }

 private:
  ResultStream& Started() const {
    if (failure_) std::rethrow_exception(failure_);
    try {
      if (!result_) result_ = start_();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    return *result_;
  }

  Start start_;
  mutable std::unique_ptr<ResultStream> result_;
  mutable std::exception_ptr failure_;
};

}  // namespace harrow::client
