#include "hbase/page_reply.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "base/byte_reader.h"

namespace harrow::hbase {
namespace {

// Gives the content of a field that has a length, and adds all other fields to `others`.
std::string_view TakeField(std::string_view message, int number, std::string& others) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()),
                                            static_cast<int>(message.size()));
  std::string_view content;
  for (size_t start = 0; start < message.size(); start = in.CurrentPosition()) {
    const uint32_t tag = in.ReadTag();
    const size_t body = in.CurrentPosition();
    if (!Wire::SkipField(&in, tag)) {
      Fail(Code::kCorrupt, "an answer from the shim cannot be parsed");
    }
    if (tag == Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      content = ByteReader(message.substr(body)).Delimited();
    } else {
      others += message.substr(start, in.CurrentPosition() - start);
    }
  }
  return content;
}

}  // namespace

harrow::pb::Reply ParseReply(Answer answer) {
  using Reply = harrow::pb::Reply;
  constexpr size_t kWorthwhileBytes = 256 << 10;
  constexpr std::string_view kWhat = "an answer from the shim";
  std::string around_rows;
  const std::string_view rows =
      answer.message.size() < kWorthwhileBytes
          ? ""
          : TakeField(answer.message, Reply::kRowsFieldNumber, around_rows);
  if (rows.empty()) return ParseMessage<Reply>(answer.message, kWhat);
  std::string around_batches;
  const std::string_view batches =
      TakeField(rows, Reply::Rows::kBatchesFieldNumber, around_batches);
  auto reply = ParseMessage<Reply>(around_rows, kWhat);
  *reply.mutable_rows() = ParseMessage<Reply::Rows>(around_batches, kWhat);
  if (batches.empty()) return reply;
  std::string& frame = *answer.frame;
  frame.erase(0, batches.data() - frame.data()).resize(batches.size());
  reply.mutable_rows()->set_batches(std::move(frame));
  return reply;
}

}  // namespace harrow::hbase
