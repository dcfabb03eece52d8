# GoogleTest programs for core and kernels: one natively, and one for each SIMD level under Node.
add_library(gtest STATIC EXCLUDE_FROM_ALL
  ${ONNXLET_GTEST_SOURCE}/src/gtest-all.cc ${ONNXLET_GTEST_SOURCE}/src/gtest_main.cc)
target_include_directories(gtest SYSTEM PUBLIC ${ONNXLET_GTEST_SOURCE}/include)
target_include_directories(gtest PRIVATE ${ONNXLET_GTEST_SOURCE})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
onnxlet_objects(kernel-cases ${sources})
target_link_libraries(kernel-cases PUBLIC gtest)

add_custom_target(kernel-tests)
foreach(level IN LISTS ONNXLET_LEVELS)
  set(program kernel-tests-${level})
  add_executable(${program})
  target_link_libraries(${program} PRIVATE kernel-cases core kernels-${level})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  if(EMSCRIPTEN)
    set_target_properties(${program} PROPERTIES SUFFIX .cjs)
    target_link_options(${program} PRIVATE -O1 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXIT_RUNTIME)
  endif()
  add_dependencies(kernel-tests ${program})
endforeach()
