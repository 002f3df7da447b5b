#pragma once

#include <functional>
#include <string_view>

#include "arrow/record_batches.h"

namespace harrow::arrow {

// Writes the batches in Arrow's streaming format. Readers take a stream that merely stops between
// two messages for a whole one. So each message is followed at once by the mark that starts the
// next, and a stream that an error or a signal has cut short is invalid.
void WriteStream(RecordBatches& batches, const std::function<void(std::string_view)>& write);

}  // namespace harrow::arrow
