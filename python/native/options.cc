// The API's structs, field by field. Those of type std::string take str or bytes.
#include "native/values.h"

namespace harrow::python {
namespace {

template <class Struct>
class Fields {
 public:
  Fields(nb::module_& module, const char* name) : class_(module, name) { class_.def(nb::init()); }

  template <class Field>
  Fields& Add(const char* name, Field Struct::*field) {
    if constexpr (std::is_enum_v<Field>) {
      class_.def_prop_rw(
          name, [=](const Struct& it) { return static_cast<int>(it.*field); },
          [=](Struct& it, int number) { it.*field = static_cast<Field>(number); });
    } else {
      class_.def_rw(name, field);
    }
    return *this;
  }

 private:
  nb::class_<Struct> class_;
};

}  // namespace

#define HARROW_FIELD(name) Add(#name, &Of::name)

void AddOptions(nb::module_& module) {
  {
    using Of = FileOptions;
    Fields<Of>(module, "FileOptions")
        .HARROW_FIELD(mode)
        .HARROW_FIELD(encoding)
        .HARROW_FIELD(separator)
        .HARROW_FIELD(header_line)
        .HARROW_FIELD(nulls)
        .HARROW_FIELD(columns)
        .HARROW_FIELD(quoting)
        .HARROW_FIELD(totals)
        .HARROW_FIELD(escaped)
        .HARROW_FIELD(raw_formulas);
  }
  {
    using Of = RowLayout;
    Fields<Of>(module, "RowLayout")
        .HARROW_FIELD(key)
        .HARROW_FIELD(family)
        .HARROW_FIELD(types)
        .HARROW_FIELD(binary)
        .HARROW_FIELD(decimal_mark)
        .HARROW_FIELD(date_format);
  }
  {
    using Of = EdgeLayout;
    Fields<Of>(module, "EdgeLayout")
        .Add("source", &Of::from)
        .Add("target", &Of::to)
        .HARROW_FIELD(label)
        .HARROW_FIELD(value)
        .HARROW_FIELD(both_ways);
  }
  {
    using Of = Walk::Step;
    Fields<Of>(module, "Step")
        .HARROW_FIELD(table)
        .HARROW_FIELD(layout)
        .HARROW_FIELD(source)
        .HARROW_FIELD(separator)
        .HARROW_FIELD(label_end)
        .HARROW_FIELD(label)
        .HARROW_FIELD(where)
        .HARROW_FIELD(edge_where)
        .HARROW_FIELD(params);
  }
  {
    using Of = Walk::Rows;
    Fields<Of>(module, "Rows").HARROW_FIELD(table).HARROW_FIELD(columns).HARROW_FIELD(where);
  }
  {
    using Of = Walk;
    Fields<Of>(module, "Walk")
        .HARROW_FIELD(starts)
        .HARROW_FIELD(steps)
        .HARROW_FIELD(hops)
        .HARROW_FIELD(find)
        .HARROW_FIELD(to)
        .HARROW_FIELD(count)
        .HARROW_FIELD(limit)
        .HARROW_FIELD(max_degree)
        .HARROW_FIELD(max_visited)
        .HARROW_FIELD(one_graph)
        .HARROW_FIELD(rows)
        .HARROW_FIELD(reverse);
  }
}

}  // namespace harrow::python
