// Takes a table through its life by the C++ API.
// Arguments: --store DIR or --hbase WHERE; a table; examples/data; validate_size.so.
#include <harrow/client.h>

#include <algorithm>
#include <future>
#include <iostream>
#include <source_location>

namespace {

using harrow::Client;
using harrow::Edit;

void Check(bool held, std::source_location place = std::source_location::current()) {
  if (!held) throw std::runtime_error("line " + std::to_string(place.line()));
}

bool Fails(const std::function<void()>& work, std::string_view words) {
  try {
    work();
  } catch (const harrow::Error& error) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  }
  return false;
}

void WriteAndRead(Client& client, const std::string& table) {
  client.Write(table, {Edit::Put("z", "info:a", "1"),
                       {"y", "info:a", "old", 5},
                       {"y", "info:a", "new", 6},
                       Edit::Delete("logo.png")});
  Check(client.Get(table, "y").rows.at(0).at(4).text() == "new");
  Check(client.Get(table, "logo.png").rows.empty());
  Check(client.Scan(table, {"y"}, 1).rows.size() == 1);
  client.Flush(table);
  client.SetReadSettings({.time_range = {{0, 6}}});
  Check(client.Scan(table).rows.at(0).at(4).text() == "old");
  client.SetReadSettings({});
  Check(Fails(
      [&] {
        client.Write(table, {Edit::Put("z", "info:a", ""), Edit::Delete("z")});
      },
      "in turn"));
  Check(Fails([&] { client.Write(table, {Edit::Put("z", "info", "")}); }, "family:qualifier"));
  Check(client.Purge(table, {.range = {"y"}}, true).rows.at(0).at(0).integer() == 2);
  client.Purge(table, {.where = "chunksize IS NULL"});
  client.Compact(table);
  Check(client.Count(table, {{"info:name"}}).rows.at(0).at(1).integer() == 9);
}

void IndexAndTrigger(Client& client, const std::string& table, const std::string& plugin) {
  client.CreateIndex(table, "info:location");
  client.Write(table, {Edit::Put("notes.txt", "info:location", "Aliyun")});
  Check(client.Query("SELECT name FROM " + table + " WHERE location = 'Aliyun'").rows_read == 3);
  client.RebuildIndex(table, "info:location");
  const harrow::IndexCounts counts = client.VerifyIndex(table, "info:location");
  Check(counts.entries >= 9 && counts.missing == 0);
  Check(client.ShedIndex(table, "info:location") <= counts.stale);
  client.DropIndex(table, "info:location");

  const auto write_bad = [&] { client.Write(table, {Edit::Put("a", "info:chunksize", "-1")}); };
  client.AddPlugin(table, plugin);
  Check(Fails(write_bad, "must not be negative"));
  client.SwitchTriggers(table, false);
  Check(client.Triggers(table).rows.at(0).at(2).text() == "disabled");
  write_bad();
  client.RemovePlugin(table, client.Plugins(table).rows.at(0).at(0).text());
  Check(client.Plugins(table).rows.empty());
}

// Each thread must see its own writes, and the schema that another has given.
void ShareAmongThreads(Client& client, const std::string& table) {
  constexpr int kThreads = 6;
  constexpr int kRounds = 15;
  client.UseSchema("DECLARE TABLE " + table + " (turn integer FROM info:t)");
  const uint64_t calls_before = client.calls();
  const auto work = [&](const std::string& name) {
    for (int round = 1; round <= kRounds; ++round) {
      client.Write(table,
                   {Edit::Put(name + std::to_string(round), "info:t", std::to_string(round))});
      if (round == kRounds / 2) client.Flush(table);
      client.SetTimeout(std::chrono::minutes(round));
      const harrow::Answer answer = client.Query(
          "SELECT max(turn), count(*) FROM " + table + " WHERE rowkey LIKE ?", {name + "%"});
      Check(answer.rows.at(0).at(0).integer() == round && answer.rows[0][1].integer() == round);
      Check(answer.notes.empty() || !answer.paths.contains("blocks"));
    }
  };
  std::vector<std::future<void>> threads(kThreads);
  for (char name = '0'; auto& thread : threads) {
    thread = std::async(std::launch::async, work, std::string{name++, '-'});
  }
  for (auto& thread : threads) thread.get();
  Check(client.calls() - calls_before >= uint64_t{kThreads} * kRounds);
}

void LoadAndWalk(Client& client, const std::string& table, const std::filesystem::path& routes) {
  Check(client.LoadEdges(table, routes, {.from = "from", .to = "to"}).count == 8);
  Check(client.Run({.starts = {"AUS"}, .steps = {{.table = table}}, .hops = 1}).count == 2);
}

void CopyFromFiles(Client& cluster, const std::string& table, const std::filesystem::path& file) {
  Client store = Client::Store("own");
  store.Load("t", file);
  std::filesystem::copy("own/hfiles", "files");
  Check(Client::ReadHFile(*std::filesystem::directory_iterator("files")).rows.size() == 30);
  Check(Client::HFiles("files").Copy(table, cluster, {.attach = false, .replace = true}) == 10);
  Check(cluster.Scan(table).rows.size() == 30);
}

}  // namespace

int main(int, char** argv) try {
  const bool hbase = std::string_view(argv[1]) == "--hbase";
  Client client = hbase ? Client::HBase(argv[2]) : Client::Store(argv[2]);
  const std::string table = argv[3];
  const std::filesystem::path data = argv[4];
  client.Create(table, {"info"}, {.splits = {"m"}, .versions = 2});
  client.Attach(table);
  Check(std::ranges::count(client.Tables(), table) == 1);
  Check(client.Load(table, data / "chunks.csv", {.key = {"name"}}).count == 10);
  Check(Fails([&] { client.Load(table, data / "chunks.csv"); }, "already holds rows"));
  Check(client.Describe(table).rows.back().at(0).text() == "declaration");
  Check(!client.Doctor(table).rows.empty());
  WriteAndRead(client, table);
  IndexAndTrigger(client, table, argv[5]);
  ShareAmongThreads(client, table);
  LoadAndWalk(client, table, data / "routes.csv");
  client.Detach(table);
  if (hbase) CopyFromFiles(client, table, data / "chunks.csv");
  client.Drop(table);
  Check(std::ranges::count(client.Tables(), table) == 0);
  std::cout << "all held\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
