// The input is a Call, as a worker gets it. Each command that the worker sends is answered with
// one block of rows, the stream's last.
#include <fcntl.h>

#include "base/bytes.h"
#include "fuzz/target.h"
#include "hfile/block_builder.h"
#include "support/cells.h"
#include "worker.pb.h"
#include "worker/call.h"

namespace harrow::test {
namespace {

std::string Answers() {
  hfile::BlockBuilder builder("d", Encoding::kNone);
  for (const OwnedCell& cell : NumberedRows(12, 3)) builder.Add(cell.view());
  const std::string block = builder.Finish();
  std::string answers;
  for (int i = 0; i < 8; ++i) {
    AppendBig<uint32_t>(answers, 0);
    AppendBig<uint8_t>(answers, 1);
    AppendBig<uint32_t>(answers, 12 + block.size());
    AppendBig<int64_t>(answers, -1);
    AppendBig<uint32_t>(answers, block.size());
    answers += block;
  }
  return answers;
}

}  // namespace

void Fuzz(std::string_view input) {
  static const std::string kAnswers = Answers();
  static const std::string kMemory(4096, '\0');
  // A plugin is trusted, and the system's loader is not under test.
  if (worker::pb::Call call; call.ParseFromString(std::string(input)) && call.has_plugin()) return;
  worker::Link link(MemoryFile(kAnswers), File::Open("/dev/null", O_WRONLY), kMemory);
  worker::ServeCalls(std::array{std::string(input)}, link);
}

}  // namespace harrow::test
