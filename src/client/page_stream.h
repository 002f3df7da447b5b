#pragma once

#include <memory>
#include <optional>

#include "client/fan_out.h"

namespace harrow::client {

// Runs a request over some ranges, in parallel pages, until what the pages cover tiles the ranges:
// no row is missed and none is counted twice, whatever splits, merges or moves meanwhile.
class PageStream {
 public:
  // Unless it is to `read_ahead`, no call starts while the reader has a page or could have one, so
  // a reader that stops early causes no further work. The table, options and stats must outlive it.
  PageStream(Table& table, pb::Request request, const KeyRanges& ranges, PageOrder order,
             bool read_ahead, const ReadOptions& options, Stats& stats);
  ~PageStream();  // Waits for the calls in flight.

  // Nothing at the end. Safe from several threads, if it reads ahead.
  std::optional<pb::Reply> Next();

  // Has every later Next() give nothing.
  void Stop();

  size_t calls_in_flight() const;  // The most that there can be.

 private:
  class Dispatcher;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace harrow::client
