// api_query (--store DIR | --hbase WHERE) STATEMENT [PARAMETER]...
// Runs a statement through the C++ API, and prints its first column.
#include <harrow/client.h>

#include <iostream>

int main(int argc, char** argv) try {
  harrow::Client client = argv[1] == std::string("--store") ? harrow::Client::Store(argv[2])
                                                            : harrow::Client::HBase(argv[2]);
  const std::vector<harrow::Datum> parameters(argv + 4, argv + argc);
  for (const auto& row : client.Query(argv[3], parameters).rows) std::cout << row[0].text() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
