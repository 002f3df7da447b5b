#include "embedded/hfile_folder.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <set>

#include "base/byte_reader.h"
#include "base/escape.h"
#include "embedded/folder_layout.h"
#include "embedded/snapshot_layout.h"
#include "embedded/stored_table.h"
#include "hfile.pb.h"
#include "hfile/cell_decoder.h"

namespace harrow::embedded {
namespace {

struct FoundFile {
  std::filesystem::path path;
  hfile::Reader reader;
  std::string family = {};  // Empty if it has no cells.
  int64_t sequence = -1;
  KeyRange rows = {};

  int64_t Number(const char* key, int64_t otherwise) const {
    const auto found = reader.info().find(key);
    return found == reader.info().end() ? otherwise : ByteReader(found->second).Big<int64_t>();
  }

  // Of two equal cells, HBase takes that of the file with the higher rank.
  auto Rank() const {
    return std::tuple(sequence, ~reader.size(), Number("BULKLOAD_TIMESTAMP", INT64_MAX),
                      path.filename());
  }
};

// Without a table's descriptor, only the output of a bulk-load job can be read, or a lone file
// that no region server wrote.
FoundFile OpenFound(const FolderLayout::File& listed, const FolderLayout& layout) {
  const std::filesystem::path& path = listed.path;
  FoundFile file{
      .path = path, .reader = hfile::Reader(File::Open(path, O_RDONLY)), .rows = listed.rows};
  // Labels decide which cells a delete hides.
  file.reader.RefuseTags(kLabelTags | kMobTags);
  const auto& info = file.reader.info();
  if (const auto large = info.find("MOB_FILE_REFS");
      large != info.end() && large->second.size() > 1) {
    Fail(Code::kUnsupported, "{} keeps values in MOB files, which only HBase reads",
         Escape(path.native()));
  }
  file.sequence = file.Number("MAX_SEQ_ID_KEY", -1);
  const bool loaded =
      RE2::PartialMatch(path.filename().native(), R"(.*SeqId_(\d+)_)", &file.sequence);
  const bool from_job = file.sequence < 0 || info.contains("BULKLOAD_TIMESTAMP");
  const bool stands_alone = layout.files.size() == 1 && !info.contains("MAJOR_COMPACTION_KEY");
  if (layout.families.empty() && (loaded || !(from_job || stands_alone))) {
    RefuseFolder(
        path,
        "is from a table, whose .tabledesc is needed to tell which files and cells are live; "
        "copy the table's folder with its hidden files, or export a snapshot");
  }
  if (listed.top_half) ++file.sequence;
  if (loaded) {
    const auto skip = info.find("SKIP_RESET_SEQ_ID");
    if (skip != info.end() && skip->second == "\xFF") {
      ++file.sequence;
    } else {
      file.reader.FixSequence(file.sequence);
    }
  }
  if (const auto blocks = file.reader.Open({KeyRange{}}); const auto block = blocks->Next()) {
    hfile::CellDecoder decoder(file.reader.format());
    decoder.ForEach(*block, [&](const Cell&) { file.family = decoder.family(); });
  }
  return file;
}

// HBase leaves the inputs of a compaction beside its output for some minutes.
std::set<std::filesystem::path> CompactedAway(const std::deque<FoundFile>& files) {
  std::set<std::filesystem::path> paths;
  for (const FoundFile& file : files) {
    const auto event = file.reader.info().find("COMPACTION_EVENT_KEY");
    if (event == file.reader.info().end()) continue;
    const auto inputs = ParseMessage<hfile::pb::Compacted>(
        AfterPbufMark(event->second, "a list of compacted files"), "a list of compacted files");
    for (const std::string& name : inputs.names()) paths.insert(file.path.parent_path() / name);
  }
  return paths;
}

class HFileFolder : public Cluster {
 public:
  explicit HFileFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::string Identity() override { return "the HFiles in " + folder_.native(); }
  std::vector<std::string> ListTables() override { return {ReadLayout(folder_).table}; }

  std::unique_ptr<Table> Open(const std::string& table) override {
    const FolderLayout layout = ReadLayout(folder_);
    std::deque<FoundFile> files;
    for (const auto& file : layout.files) files.push_back(OpenFound(file, layout));
    // A snapshot lists only live files, and a sibling region may still need one that is compacted.
    const auto gone =
        IsSnapshot(folder_) ? std::set<std::filesystem::path>() : CompactedAway(files);
    std::vector<FoundFile*> live;
    std::map<std::string, Family> families = layout.families;
    for (FoundFile& file : files) {
      if (file.family.empty() || gone.contains(file.path)) continue;
      // HBase takes some time to remove the files of a family that has been deleted.
      if (!layout.families.empty() && !families.contains(file.family)) continue;
      families.try_emplace(file.family, Family{.name = file.family, .versions = INT32_MAX});
      live.push_back(&file);
    }
    if (families.empty()) Fail(Code::kNotFound, "{} holds no cells", Escape(folder_.native()));
    std::ranges::sort(live, {}, &FoundFile::Rank);

    TableEntry entry{.info = {.name = table, .assumed = Assumed(table)}};
    entry.layout.splits = layout.splits;
    for (const auto& [name, family] : families) {
      entry.info.families.push_back(name);
      entry.layout.families.push_back(family);
    }
    std::vector<hfile::Reader> readers;
    readers.reserve(live.size());
    for (FoundFile* file : live) {
      const auto position = std::distance(families.begin(), families.find(file->family));
      entry.files.push_back({file->sequence, static_cast<size_t>(position), file->rows});
      readers.push_back(std::move(file->reader));
    }
    return std::make_unique<StoredTable>(std::move(entry), std::move(readers), nullptr,
                                         std::bind_front(&HFileFolder::Open, this));
  }

  std::optional<pb::Reply> Coordinate(const std::string&, const pb::Request&) override {
    return {};
  }

  void Create(const std::string&, const TableLayout&) override { Refuse(); }
  void Drop(const std::string&) override { Refuse(); }
  void Write(const std::string&, std::span<const Mutation>) override { Refuse(); }
  void Load(const std::string&, const Import&) override { Refuse(); }
  void Append(const std::string&, const RowSeries&, const LoadWatch&) override { Refuse(); }
  int64_t TimeForChanges(const std::string&) override { Refuse(); }
  std::vector<ChangeOutcome> Change(const std::string&, std::span<const RowChange>, bool,
                                    Rejections&) override {
    Refuse();
  }
  void Flush(const std::string&) override { Refuse(); }
  bool Compact(const std::string&) override { Refuse(); }
  void AddPlugin(const std::string&, const pb::Plugin&, const std::string&) override { Refuse(); }
  void RemovePlugin(const std::string&, const std::string&) override { Refuse(); }
  void ChangePlugins(const std::string&,
                     const std::function<void(std::vector<pb::Plugin>&)>&) override {
    Refuse();
  }
  std::string FetchPlugin(const std::string&, const pb::Plugin&) override { Refuse(); }
  void ChangeIndexes(const std::string&, const std::function<void(Indexes&)>&) override {
    Refuse();
  }
  void Shed(const pb::Index&, std::span<const pb::Shedding::Entry>) override { Refuse(); }
  void ChangeSchema(const std::string&, const std::function<void(pb::Schema&)>&) override {
    Refuse("; give the declaration with --schema");
  }

 private:
  [[noreturn]] static void Refuse(std::string_view advice = "") {
    Fail(Code::kUnsupported, "a folder of HFiles can only be read{}", advice);
  }

  std::filesystem::path folder_;
};

}  // namespace

std::unique_ptr<Cluster> OpenHFileFolder(const std::filesystem::path& folder) {
  return std::make_unique<HFileFolder>(folder);
}

}  // namespace harrow::embedded
