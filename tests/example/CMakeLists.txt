# Builds the runtime with the operator that CONTRIBUTING.md adds: its file, and its line in the list.
set(guide ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md)
set(families ${PROJECT_SOURCE_DIR}/src/ops/families.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide} ${families})

file(READ ${guide} text)
string(REGEX MATCH "```cpp\n([^`]*)```" _ "${text}")
file(GENERATE OUTPUT cube.cpp CONTENT "${CMAKE_MATCH_1}")
string(REGEX MATCH "FAMILY\\([a-z]+\\)" line "${text}")
file(GENERATE OUTPUT ops/families.inc CONTENT "#include \"${families}\"\n${line}\n")

list(GET ONNXLET_LEVELS 0 level)
add_executable(example-test EXCLUDE_FROM_ALL example_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/cube.cpp
  ${PROJECT_SOURCE_DIR}/src/ops/table.cpp
  "$<FILTER:$<TARGET_OBJECTS:engine>,EXCLUDE,cmake_pch|/ops/table\\.|/runtime/>")
target_include_directories(example-test BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example-test PRIVATE gtest core kernels-${level})
set_target_properties(example-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(EMSCRIPTEN)
  set_target_properties(example-test PROPERTIES SUFFIX .cjs)
  target_link_options(example-test PRIVATE -O0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXIT_RUNTIME)
endif()
