#include "api/parameters.h"
#include "native/run.h"
#include "native/values.h"

namespace harrow::python {
namespace {

using Text = const std::string&;
using Texts = const std::vector<std::string>&;

// Each method is a job of its own, so threads may share one.
class Connection {
 public:
  Connection(Text kind, Text where, const std::optional<std::string>& user, Texts principals,
             Text keytab, nb::handle watcher)
      : watcher_(watcher),
        client_(kind == "hbase"    ? Client::HBase(where, user, {principals, keytab})
                : kind == "hfiles" ? Client::HFiles(where)
                                   : Client::Store(where)) {}

  void Configure(std::optional<int64_t> timeout_ms, size_t memory_bytes, bool skip_bad_cells,
                 bool use_cache, Text schema) {
    if (timeout_ms) client_.SetTimeout(std::chrono::milliseconds(*timeout_ms));
    options_ = {.skip_bad_cells = skip_bad_cells, .memory_bytes = memory_bytes};
    client_.SetQueryOptions(options_);
    client_.SetReadSettings({.use_cache = use_cache});
    if (!schema.empty()) Do([&](Client& it) { it.UseSchema(schema); });
  }

  template <class Work, class Result = std::invoke_result_t<Work, Client&>>
  Result Do(Work work) const {
    Job job(watcher_);
    Client own = job.Fork(client_);
    if constexpr (std::is_void_v<Result>) {
      job.Run([&] { work(own); });
    } else {
      Result result{};
      job.Run([&] { result = work(own); });
      return result;
    }
  }

  // A parameter is the number of its Datum::Kind, its text, and the type to cast it to.
  std::shared_ptr<Run> Execute(
      Text sql, const std::vector<std::tuple<int, std::string, std::string>>& given) const {
    std::vector<api::Parameter> parameters;
    parameters.reserve(given.size());
    for (const auto& [kind, text, type] : given)
      parameters.push_back({{static_cast<Datum::Kind>(kind), text}, type});
    api::EditedSql edited(sql);
    const std::vector<Datum> values = edited.Bind(parameters);
    return std::make_shared<Run>(
        client_, watcher_, [&](Client& it) { return it.Execute(edited.text(), values, options_); });
  }

  std::shared_ptr<Run> Scan(Text table, Text start, Text stop, uint64_t max_rows) const {
    return std::make_shared<Run>(client_, watcher_, [&](Client& it) {
      return it.ExecuteScan(table, {start, stop}, max_rows);
    });
  }

 private:
  nb::handle watcher_;  // A function of the package, which lasts as long as the interpreter.
  Client client_;
  QueryOptions options_;
};

// `source` is a path, or a capsule that holds an Arrow stream.
template <class Layout>
auto Load(const Connection& self, Text table, nb::handle source, const Layout& layout,
          const FileOptions& options) {
  const auto load = [&](auto& from) {
    return self.Do([&](Client& it) {
      if constexpr (std::is_same_v<Layout, RowLayout>) {
        return it.Load(table, from, layout, options);
      } else {
        return it.LoadEdges(table, from, layout, options);
      }
    });
  };
  Loaded loaded;
  if (nb::isinstance<nb::capsule>(source)) {
    loaded = load(*static_cast<ArrowArrayStream*>(
        nb::borrow<nb::capsule>(source).data("arrow_array_stream")));
  } else {
    const std::filesystem::path path = nb::cast<std::string>(source);
    loaded = load(path);
  }
  return std::pair(loaded.count, loaded.notes);
}

void Write(const Connection& self, Text table,
           const std::vector<std::tuple<std::string, std::string, std::optional<std::string>,
                                        std::optional<int64_t>>>& given) {
  std::vector<Edit> edits;
  edits.reserve(given.size());
  for (const auto& [row, column, value, time] : given) edits.push_back({row, column, value, time});
  self.Do([&](Client& it) { it.Write(table, edits); });
}

nb::tuple RunWalk(const Connection& self, const Walk& walk) {
  const Walked walked = self.Do([&](Client& it) { return it.Run(walk); });
  nb::list found;
  for (const Walked::Found& it : walked.found) {
    nb::list path;
    for (const std::string& vertex : it.path) path.append(ObjectOf(ValueView(vertex)));
    nb::list columns;
    for (const auto& value : it.columns)
      columns.append(value ? ObjectOf(ValueView(*value)) : nb::none());
    found.append(nb::make_tuple(it.hops, path, columns));
  }
  return nb::make_tuple(found, walked.count, !walked.cuts.empty());
}

nb::object RunHandler(const Connection& self, Text table, Text handler,
                      const std::map<std::string, std::string>& params, Text start, Text stop,
                      Text where) {
  return ObjectOf(self.Do([&](Client& it) {
    return print::ParseCbor(
        it.RunEncoded(table, handler, {params, {start, stop}, where}, false).at(0).value);
  }));
}

// A method of Client, as one of Connection.
template <class Result, class... Arguments>
auto Forward(Result (Client::*method)(Arguments...)) {
  return [method](const Connection& self, Arguments... arguments) {
    return self.Do([&](Client& it) { return (it.*method)(arguments...); });
  };
}

void Translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object made =
        nb::module_::import_("harrow.errors")
            .attr("from_code")(static_cast<int>(error.code()), std::string(error.what()),
                               dynamic_cast<const sql::ErrorAt*>(&error) != nullptr);
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

void AddConnection(nb::module_& module) {
  nb::class_<Connection>(module, "Connection")
      .def(nb::init<Text, Text, const std::optional<std::string>&, Texts, Text, nb::handle>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("configure", &Connection::Configure, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg())
      .def("execute", &Connection::Execute)
      .def("scan", &Connection::Scan)
      .def("load", Load<RowLayout>)
      .def("load_edges", Load<EdgeLayout>)
      .def("write", Write)
      .def("walk", RunWalk)
      .def("run", RunHandler)
      .def("tables", Forward(&Client::Tables))
      .def("flush", Forward(&Client::Flush))
      .def("compact", Forward(&Client::Compact))
      .def("drop", Forward(&Client::Drop))
      .def("remove_plugin", Forward(&Client::RemovePlugin))
      .def("add_plugin",
           [](const Connection& self, Text table, Text file, Text name) {
             self.Do([&](Client& it) { it.AddPlugin(table, file, name); });
           })
      .def("create",
           [](const Connection& self, Text table, Texts families, Texts splits, int versions) {
             self.Do([&](Client& it) { it.Create(table, families, {splits, versions}); });
           });
}

}  // namespace
}  // namespace harrow::python

NB_MODULE(_native, module) {
  using namespace harrow::python;
  nb::set_leak_warnings(false);  // A result may well be alive at exit.
  nb::register_exception_translator(Translate);
  module.attr("version") = HARROW_VERSION;
  module.def("first_word", [](Text sql) { return harrow::sql::Tokenize(sql)[0].Word(); });
  AddOptions(module);
  AddResult(module);
  AddConnection(module);
}
