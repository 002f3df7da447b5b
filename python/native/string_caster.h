// In place of nanobind/stl/string.h: HBase's strings are bytes, so either str or bytes will do.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str | bytes"))

  bool from_python(handle given, uint8_t, cleanup_list*) noexcept {
    Py_ssize_t size = PyBytes_Check(given.ptr()) ? PyBytes_Size(given.ptr()) : -1;
    const char* start =
        size >= 0 ? PyBytes_AsString(given.ptr()) : PyUnicode_AsUTF8AndSize(given.ptr(), &size);
    if (start == nullptr) {
      PyErr_Clear();
      return false;
    }
    value.assign(start, size);
    return true;
  }

  static handle from_cpp(const std::string& text, rv_policy, cleanup_list*) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  }
};
