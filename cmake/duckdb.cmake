# The module that holds DuckDB, in lib/harrow beside DuckDB's own library. `make` fetches that and
# its headers first. Nothing else needs them, so the module is built only when it is asked for.
set(HARROW_DUCKDB ${PROJECT_SOURCE_DIR}/build/duckdb CACHE PATH "Where scripts/fetch-duckdb.sh has put DuckDB")

file(GLOB sources CONFIGURE_DEPENDS src/duckdb/*.cc)
add_library(harrow_duckdb MODULE EXCLUDE_FROM_ALL ${sources})
add_dependencies(harrow_duckdb harrow_proto)
target_include_directories(harrow_duckdb PRIVATE src include)
target_include_directories(harrow_duckdb SYSTEM PRIVATE ${HARROW_DUCKDB}/include ${generated})
# DuckDB's classes must have the layout of its own release build.
target_compile_definitions(harrow_duckdb PRIVATE NDEBUG)
target_link_directories(harrow_duckdb PRIVATE ${HARROW_DUCKDB})
target_link_libraries(harrow_duckdb PRIVATE fmt::fmt-header-only duckdb)
target_link_options(harrow_duckdb PRIVATE LINKER:--no-undefined)
set_target_properties(harrow_duckdb PROPERTIES UNITY_BUILD_BATCH_SIZE 8
  OUTPUT_NAME ${duckdb_module} LIBRARY_OUTPUT_DIRECTORY lib/harrow
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON CXX_VISIBILITY_PRESET hidden)
add_custom_command(TARGET harrow_duckdb POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
  ${HARROW_DUCKDB}/libduckdb.so $<TARGET_FILE_DIR:harrow_duckdb>)
