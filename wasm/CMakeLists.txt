add_library(bindings OBJECT allocator.cpp bindings.cpp descriptions.cpp values.cpp wire.cpp)
target_link_libraries(bindings PUBLIC core)
target_compile_options(bindings PRIVATE -Wall -Wextra -Wno-sign-compare)

# js/bridge/glue.ts stands in for Emscripten's script, in every build and every host. -lexports.js
# keeps the names of imports and exports the same in all builds.
# The memory is shared, without Emscripten's pthreads: only one thread ever calls the C library's
# stateful parts, which the linker cannot know. tools/package/wasm.js derives the unshared builds.
set(link_options
    -Wl,--shared-memory,--no-check-features
    -sEXPORTED_FUNCTIONS=__emscripten_stack_restore,_work_in_pool,_abandon_task
    -lembind
    -lexports.js
    -sMODULARIZE
    -sENVIRONMENT=web
    -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory
    -sTEXTDECODER=0
    -sDYNAMIC_EXECUTION=0
    -sFILESYSTEM=0
    -sASSERTIONS=0
    -sIMPORTED_MEMORY
    -sALLOW_MEMORY_GROWTH
    -sINITIAL_MEMORY=4MB
    -sMAXIMUM_MEMORY=4GB
    -sSTACK_SIZE=1MB)
if(ONNXLET_QUICK)
  list(APPEND link_options -O1 --profiling-funcs)
else()
  list(APPEND link_options -Oz)
endif()

function(onnxlet_wasm name level accelerator passes)
  add_executable(onnxlet-${name} ${accelerator})
  target_link_libraries(onnxlet-${name} PRIVATE bindings runtime-${level} ${ARGN})
  target_link_options(onnxlet-${name} PRIVATE ${link_options})
  set_target_properties(onnxlet-${name} PROPERTIES SUFFIX .cjs)
  if(NOT ONNXLET_QUICK)
    add_custom_command(TARGET onnxlet-${name} POST_BUILD COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
      ${PROJECT_SOURCE_DIR}/tools/package/function-order.js onnxlet-${name}.wasm ${passes})
  endif()
endfunction()

foreach(level IN LISTS ONNXLET_LEVELS)
  onnxlet_wasm(${level} ${level} without_gpu.cpp "")
endforeach()
# A page that runs on the CPU does not pay for the GPU's code. A second round of -Oz saves 3 KB.
onnxlet_wasm(webgpu small with_gpu.cpp -Oz gpu)
