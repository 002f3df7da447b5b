#include "native/run.h"

#include <cerrno>
#include <deque>

#include "native/values.h"

namespace harrow::python {
namespace {

constexpr const char* kStreamName = "arrow_array_stream";

// What the private_data of an exported stream points at.
struct Stream {
  std::shared_ptr<Run> run;
  std::string error = {};
  std::deque<ArrowArray> ready = {};  // Read ahead.

  ~Stream() {
    for (ArrowArray& batch : ready) batch.release(&batch);
  }

  void Next(QueryResult& result, ArrowArray* batch) {
    if (ready.empty()) {
      result.Next(batch);
    } else {
      *batch = ready.front();
      ready.pop_front();
    }
  }

  static Stream& Of(ArrowArrayStream* stream) {
    return *static_cast<Stream*>(stream->private_data);
  }

  // Returns 0, or an errno.
  int Attempt(const std::function<void(QueryResult&)>& read) {
    try {
      run->Read(read);
      return 0;
    } catch (const nb::python_error&) {
      // Only text can pass through the reader, so Python is interrupted again once that returns.
      PyErr_SetInterrupt();
      error = "interrupted";
      return EINTR;
    } catch (const std::exception& failure) {
      error = failure.what();
      return EIO;
    }
  }
};

// With `whole`, all is read first. A failure is then raised here, and not by the stream's reader.
nb::capsule ExportStream(Run& run, bool whole) {
  auto state = std::make_unique<Stream>(run.shared_from_this());
  if (whole) {
    run.Read([&](QueryResult& result) {
      for (ArrowArray batch; result.Next(&batch);) state->ready.push_back(batch);
    });
  }
  auto* stream = new ArrowArrayStream{
      [](ArrowArrayStream* self, ArrowSchema* schema) {
        return Stream::Of(self).Attempt([&](QueryResult& result) { result.ExportSchema(schema); });
      },
      [](ArrowArrayStream* self, ArrowArray* batch) {
        return Stream::Of(self).Attempt(
            [&](QueryResult& result) { Stream::Of(self).Next(result, batch); });
      },
      [](ArrowArrayStream* self) { return Stream::Of(self).error.c_str(); },
      [](ArrowArrayStream* self) {
        delete &Stream::Of(self);
        self->release = nullptr;
      },
      state.release()};
  return {stream, kStreamName, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> left(static_cast<ArrowArrayStream*>(pointer));
            if (left->release != nullptr) left->release(left.get());
          }};
}

std::unique_ptr<arrow::BatchView> NextBatch(Run& run) {
  auto batch = std::make_unique<arrow::BatchView>();
  run.Read([&](QueryResult& result) { batch->ReadFrom(result); });
  return batch->size() > 0 ? std::move(batch) : nullptr;
}

auto ColumnsOf(const Run& run) {
  // In the order of the result's types.
  constexpr std::array kNames = {"boolean",   "bigint",      "decimal", "double", "date",
                                 "timestamp", "timestamptz", "text",    "bytes"};
  std::vector<std::tuple<std::string, std::string, int, int>> columns;
  for (const ResultColumn& it : run.schema())
    columns.emplace_back(it.name, kNames.at(static_cast<size_t>(it.type)), it.precision, it.scale);
  return columns;
}

Answer SummaryOf(Run& run) {
  Answer summary;
  run.Read([&](QueryResult& result) { summary = result.Summary(); });
  return summary;
}

}  // namespace

Run::Run(const Client& client, nb::handle watcher, const std::function<QueryResult(Client&)>& start)
    : job_(watcher) {
  Client own = job_.Fork(client);
  job_.Run([&] { schema_ = result_.emplace(start(own)).schema(); });
}

void Run::Read(const std::function<void(QueryResult&)>& read) {
  const auto work = [&] {
    const std::lock_guard lock(mutex_);
    read(result_.value());
  };
  // A thread that Python does not know must not wait for the GIL, whose holder may wait for it.
  if (PyGILState_GetThisThreadState() == nullptr) return work();
  const nb::gil_scoped_acquire gil;
  job_.Run(work);
}

void AddResult(nb::module_& module) {
  nb::class_<arrow::BatchView>(module, "Batch").def("list", ListOf).def("arrays", ArraysOf);
  nb::class_<Answer>(module, "Summary")
      .def_ro("notes", &Answer::notes)
      .def_ro("rows_read", &Answer::rows_read)
      .def_ro("rows_cached", &Answer::rows_cached)
      .def_ro("bad_cells", &Answer::bad_cells)
      .def_ro("paths", &Answer::paths);
  nb::class_<Run>(module, "Run")
      .def("columns", ColumnsOf)
      .def("next", NextBatch)
      .def("stream", ExportStream)
      .def("summary", SummaryOf);
}

}  // namespace harrow::python
