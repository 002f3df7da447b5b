# The names that find_package(Harrow) gives, for FetchContent, the examples and the tests.
add_library(harrow_sdk INTERFACE)
target_include_directories(harrow_sdk INTERFACE include)
target_compile_features(harrow_sdk INTERFACE cxx_std_20)
add_library(harrow_library INTERFACE)
target_link_libraries(harrow_library INTERFACE harrow_sdk $<LINK_ONLY:harrow_api>)
target_link_options(harrow_library INTERFACE LINKER:-rpath,${PROJECT_BINARY_DIR}/lib/harrow)

add_library(Harrow::sdk ALIAS harrow_sdk)
add_library(Harrow::client ALIAS harrow_library)
add_executable(Harrow::harrow ALIAS harrow)
include(cmake/HarrowPlugin.cmake)
