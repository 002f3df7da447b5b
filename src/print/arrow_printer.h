#pragma once

#include "client/listing.h"
#include "print/printer.h"

namespace harrow::print {

// An Arrow stream. A result that comes row by row is held until its end, for its types.
class ArrowPrinter : public Printer {
 public:
  // Throws kUsage if the output is a terminal. `form` is what the message calls it.
  explicit ArrowPrinter(std::string_view form = "an Arrow stream");

  void Begin(const std::vector<std::string>& labels) override { held_.Begin(labels); }
  void Add(const Row& row) override;
  void Pour(ResultStream& result) override;
  void End() override { Pour(held_); }

 private:
  client::Listing held_;
  size_t held_bytes_ = 0;
};

}  // namespace harrow::print
