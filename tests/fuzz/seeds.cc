// fuzz_seeds FOLDER: writes valid inputs for each target into FOLDER/TARGET.
#include <fstream>

#include "fuzz/queries.h"
#include "hbase.pb.h"
#include "hfile/block.h"
#include "hfile/key.h"
#include "serve/serve.h"
#include "support/cells.h"
#include "worker.pb.h"

namespace harrow::test {
namespace {

void Save(const std::filesystem::path& folder, const std::string& input) {
  std::filesystem::create_directories(folder);
  std::ofstream(folder / std::to_string(std::hash<std::string>()(input))) << input;
}

// A block that claims no checksums lets changes reach what it holds.
std::string WithoutChecksums(std::string file) {
  constexpr size_t kTypeAt = 24;
  for (size_t at = 0; at < file.size() - hfile::kTrailerBytes;
       at += hfile::StoredSize(file.substr(at))) {
    file[at + kTypeAt] = 0;
  }
  return file;
}

void SaveFilesAndBlocks(const std::filesystem::path& folder) {
  for (const Encoding encoding : {Encoding::kNone, Encoding::kFastDiff}) {
    for (const hfile::Codec codec : {hfile::Codec::kNone, hfile::Codec::kGzip}) {
      const std::string file =
          WithoutChecksums(HFileOf(NumberedRows(25, 3), {encoding, codec, 200, 60}));
      Save(folder / "hfile", file);
      const std::string block = file.substr(0, hfile::StoredSize(file));
      const auto save = [&](int flags, int codec_number, std::string_view bytes) {
        Save(folder / "block",
             fmt::format("{:c}{:c}{:c}{}", static_cast<int>(encoding), flags, codec_number, bytes));
      };
      save(2, static_cast<int>(codec), block);
      std::string scratch;
      for (const int flags : {2, 2 + 8, 2 + 8 + 16}) {
        save(flags, 0, hfile::Unpack(block, codec, scratch));
      }
    }
  }
}

std::string Frame(const google::protobuf::MessageLite& message, const std::string& cells = "") {
  hbase::pb::AnswerHeader header;
  header.set_id(1);
  std::string frame;
  AppendDelimited(frame, header.SerializeAsString());
  AppendDelimited(frame, message.SerializeAsString());
  return frame + cells;
}

void SaveReplies(const std::filesystem::path& folder) {
  FileRegion region;
  region.AddFile(0, NumberedRows(12, 3));
  hbase::pb::EndpointAnswer page;
  page.mutable_result()->set_value(Serve(SampleRequests()[0], region).SerializeAsString());
  Save(folder, Frame(page));

  std::string key;
  hfile::AppendKey(key, "d", {"row", "v"});
  std::string cell;
  for (const size_t size : {8 + key.size(), key.size(), size_t{0}}) AppendBig<uint32_t>(cell, size);
  Save(folder, Frame(hbase::pb::ScanAnswer(), cell + key + cell + key));

  hbase::pb::AnswerHeader failure;
  failure.mutable_exception()->set_class_name("a.RegionMovedException");
  failure.mutable_exception()->set_trace("a.RegionMovedException: moved\nChecksumException: bad");
  std::string frame;
  AppendDelimited(frame, failure.SerializeAsString());
  Save(folder, frame);
}

void SaveRequests(const std::filesystem::path& folder) {
  worker::pb::Call call;
  call.add_families()->set_name("d");
  for (int i = 0; i < 2; ++i) call.add_streams()->set_has_sequence(true);
  call.mutable_streams(0)->set_family(0);
  for (const pb::Request& request : SampleRequests()) {
    *call.mutable_request() = request;
    Save(folder, call.SerializeAsString());
  }
  pb::Request request = SampleRequests()[1];
  request.mutable_query()->clear_outputs();
  request.mutable_query()->add_cells();
  request.mutable_bulk_delete()->set_action(pb::BulkDelete::DELETE_VERSIONS);
  for (const auto kind : {pb::StockAggregate::LONG, pb::StockAggregate::DOUBLE,
                          pb::StockAggregate::BIG_DECIMAL, pb::StockAggregate::NONE}) {
    *call.mutable_request() = request;
    Save(folder, call.SerializeAsString());
    request.mutable_stock_aggregate()->set_interpreter(kind);
  }
}

}  // namespace
}  // namespace harrow::test

int main(int argc, char** argv) {
  const std::filesystem::path folder = argv[argc - 1];
  harrow::test::SaveFilesAndBlocks(folder);
  harrow::test::SaveReplies(folder / "reply");
  harrow::test::SaveRequests(folder / "request");
}
