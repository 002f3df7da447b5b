// bench_query WHERE [--no-cache | --few-hits]
// Answers each line of SQL with all the values of its result, and its seconds. The servers must
// read blocks, or cells for an index's few hits.
#include <harrow/client.h>

#include <iostream>

int main(int argc, char** argv) try {
  harrow::Client client = harrow::Client::HBase(argv[1]);
  const std::string_view option = argc > 2 ? argv[2] : "";
  client.SetReadSettings({.use_cache = option != "--no-cache"});
  for (std::string sql; std::getline(std::cin, sql);) {
    const auto began = std::chrono::steady_clock::now();
    const harrow::Answer answer = client.Query(sql);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    if (!answer.paths.contains(option == "--few-hits" ? "cells" : "blocks")) {
      throw std::runtime_error("the servers took a slower path");
    }
    for (const auto& row : answer.rows) {
      for (const harrow::Datum& value : row) std::cout << value.text() << ',';
    }
    std::cout << ' ' << took.count() << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
