# What scripts/make-wheel.sh gives pip in place of the source: the parts that `make` has compiled.
cmake_minimum_required(VERSION 3.25)
project(Prebuilt NONE)
add_custom_target(wheel_parts)
install(SCRIPT ${PROJECT_SOURCE_DIR}/../../build/cmake_install.cmake COMPONENT python)
