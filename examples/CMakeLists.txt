cmake_minimum_required(VERSION 3.25)
project(HarrowExamples CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Harrow REQUIRED)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

harrow_plugin(audit audit.cc)
harrow_plugin(validate_size validate_size.cc)
harrow_plugin(count_and_sum count_and_sum.cc)
harrow_plugin(versions versions.cc)
harrow_plugin(get_sizes get_sizes.cc PROTOS get_sizes.proto)
harrow_plugin(get_adjacent_vertices get_adjacent_vertices.cc PROTOS get_adjacent_vertices.proto)

add_executable(get_sizes_client get_sizes_client.cc)
harrow_protos(get_sizes_client get_sizes.proto)
target_link_libraries(get_sizes_client PRIVATE Harrow::client)
