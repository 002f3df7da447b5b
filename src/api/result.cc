#include "harrow/result.h"

#include <cerrno>

#include "api/running.h"
#include "arrow/c_data.h"

namespace harrow {
namespace {

// What the private_data of an ArrowArrayStream points at.
struct Exported {
  QueryResult result;
  std::string error = {};

  static Exported& Of(ArrowArrayStream* stream) {
    return *static_cast<Exported*>(stream->private_data);
  }

  // Returns 0, or an errno.
  int Attempt(const std::function<void()>& work) {
    try {
      work();
      return 0;
    } catch (const std::exception& failure) {
      error = failure.what();
      return EIO;
    }
  }
};

}  // namespace

api::Running::Running(std::shared_ptr<State> state) : lease(std::move(state)) {
  lease.options.deadline.StopWhen(&cancelled);
  lease.connection().SetDeadline(lease.options.deadline);
  lease.options.watch = [this, observer = lease.options.watch](const Progress& now) {
    if (observer) observer(now);
    const std::lock_guard lock(mutex);
    progress = now;
  };
}

void api::Running::Read(const std::function<void()>& read) {
  if (failure) std::rethrow_exception(failure);
  try {
    if (cancelled) lease.options.deadline.Check();
    read();
  } catch (...) {
    failure = std::current_exception();
    throw;
  }
}

const std::vector<ResultColumn>& QueryResult::schema() {
  if (!running_->batches) running_->Read([&] { running_->batches.emplace(*running_->stream); });
  return running_->batches.value().schema();
}

void QueryResult::ExportSchema(ArrowSchema* out) { arrow::Export(schema(), out); }

bool QueryResult::Next(ArrowArray* out) {
  schema();
  *out = {};
  running_->Read([&] {
    if (auto batch = running_->batches.value().Next()) {
      arrow::Export(*batch, running_->slabs, out);
    }
  });
  return out->release != nullptr;
}

void QueryResult::ExportStream(ArrowArrayStream* out) {
  out->private_data = new Exported{*this};
  out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return Exported::Of(stream).Attempt([&] { Exported::Of(stream).result.ExportSchema(schema); });
  };
  out->get_next = [](ArrowArrayStream* stream, ArrowArray* batch) {
    return Exported::Of(stream).Attempt([&] { Exported::Of(stream).result.Next(batch); });
  };
  out->get_last_error = [](ArrowArrayStream* stream) { return Exported::Of(stream).error.c_str(); };
  out->release = [](ArrowArrayStream* stream) {
    delete &Exported::Of(stream);
    stream->release = nullptr;
  };
}

Answer QueryResult::Collect(const EachRow& each_row) {
  if (running_->batches) {
    Fail(Code::kUsage, "a result that is being read by columns cannot be collected");
  }
  api::AnswerSink sink(each_row);
  running_->Read([&] { sink.Pour(*running_->stream); });
  return running_->lease.Summarize(std::move(sink.answer));
}

Answer QueryResult::Summary() const {
  return running_->lease.Summarize({LabelsOf(running_->stream->fields())});
}

void QueryResult::Cancel() { running_->cancelled = true; }

Progress QueryResult::progress() const {
  const std::lock_guard lock(running_->mutex);
  return running_->progress;
}

}  // namespace harrow
