# tools/build.js finds the toolchain and sets the paths below.
cmake_minimum_required(VERSION 3.20)
project(onnxlet CXX)

set(ONNXLET_PROTOBUF_SOURCE "" CACHE PATH "The source of protobuf 3.21.12")
set(ONNXLET_SCHEMA "" CACHE FILEPATH "onnx-ml.proto")
set(ONNXLET_GTEST_SOURCE "" CACHE PATH "The source of GoogleTest; without it, no kernel tests")
option(ONNXLET_QUICK "Link without optimizing, and keep function names" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Results must not depend on where a compiler chooses to fuse a multiply and an add.
add_compile_options(-ffp-contract=off)
add_compile_definitions(NDEBUG)
if(EMSCRIPTEN)
  add_compile_options(-Oz -msimd128 -fwasm-exceptions)
  add_link_options(-fwasm-exceptions)
else()
  add_compile_options(-O1 -pthread)
  add_link_options(-pthread)
endif()

# All but the kernels that are built for speed is optimized as a whole when it is linked.
if(EMSCRIPTEN AND NOT ONNXLET_QUICK)
  add_compile_options(-flto -fvirtual-function-elimination -fvisibility=hidden)
endif()

include(cmake/schema.cmake)

function(onnxlet_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-sign-compare)
  # Parsing these takes most of a file's time. ccache cannot reuse what is built on them.
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${name} PRIVATE
      <algorithm> <array> <cmath> <memory> <optional> <span> <string> <vector>)
  endif()
endfunction()

function(onnxlet_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

onnxlet_sources(sources core)
onnxlet_objects(core ${sources})
onnxlet_sources(sources graph ops passes runtime)
onnxlet_objects(engine ${sources})
onnxlet_sources(sources gpu)
onnxlet_objects(gpu ${sources})
onnxlet_sources(sources onnx)
onnxlet_objects(importer ${sources})
target_link_libraries(importer PRIVATE schema)

# Only kernels differ by SIMD level, and only they are built for speed.
if(EMSCRIPTEN)
  set(ONNXLET_LEVELS simd relaxed)
else()
  set(ONNXLET_LEVELS native)
endif()
onnxlet_sources(sources kernels)
function(onnxlet_runtime level optimization)
  onnxlet_objects(kernels-${level} ${sources})
  if(EMSCRIPTEN)
    target_compile_options(kernels-${level} PRIVATE ${optimization})
  endif()
  # Kernels are vectorised and unrolled by hand; the compiler's attempts only add bytes.
  target_compile_options(kernels-${level} PRIVATE -fno-strict-aliasing
    $<$<BOOL:${EMSCRIPTEN}>:-fno-vectorize -fno-slp-vectorize>)
  # An executable links this to get the whole runtime.
  add_library(runtime-${level} INTERFACE)
  foreach(part core engine importer kernels-${level})
    set(objects "$<FILTER:$<TARGET_OBJECTS:${part}>,EXCLUDE,cmake_pch>")
    target_link_libraries(runtime-${level} INTERFACE ${part} ${objects})
  endforeach()
  target_link_libraries(runtime-${level} INTERFACE schema)
endfunction()
foreach(level IN LISTS ONNXLET_LEVELS)
  onnxlet_runtime(${level} "-O3;-fno-lto;-fno-virtual-function-elimination")
endforeach()

if(EMSCRIPTEN)
  # Tasks neither allocate nor throw, so the pool is the only code that needs atomics.
  set_source_files_properties(src/core/thread_pool.cpp PROPERTIES COMPILE_OPTIONS -matomics
    SKIP_PRECOMPILE_HEADERS ON)
  target_compile_options(kernels-relaxed PRIVATE -mrelaxed-simd)
  # In the WebGPU build, they run only the nodes that have no shader.
  onnxlet_runtime(small "-Oz;-DONNXLET_SMALL")
  add_subdirectory(wasm)
elseif(CMAKE_CXX_FLAGS MATCHES "fuzzer")
  add_subdirectory(tests/native)
endif()
if(ONNXLET_GTEST_SOURCE)
  add_subdirectory(tests/kernels)
  add_subdirectory(tests/example)
endif()
