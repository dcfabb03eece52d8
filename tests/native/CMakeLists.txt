# Programs that run the whole runtime natively, for sanitizers and fuzzers.
add_library(native-support OBJECT allocator.cpp message.cpp whole_model.cpp)
target_link_libraries(native-support PUBLIC runtime-native)

# UBSan would take minutes to compile the generated parser.
target_compile_options(schema PRIVATE -fno-sanitize=undefined)

add_executable(native-host host.cpp exhaust.cpp)
add_executable(fuzz-load fuzz/load.cpp)
add_executable(fuzz-run fuzz/run.cpp fuzz/feeds.cpp fuzz/mutator.cpp)
foreach(program native-host fuzz-load fuzz-run)
  target_link_libraries(${program} PRIVATE native-support runtime-native)
  target_include_directories(${program} PRIVATE .)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
endforeach()
target_link_options(fuzz-load PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz-run PRIVATE -fsanitize=fuzzer)
