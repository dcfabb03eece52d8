# The library `schema`: the parser that protoc makes from ONNX's schema, and the part of
# protobuf-lite that it needs.
set(protobuf_sources
  arena arenastring arenaz_sampler extension_set generated_enum_util generated_message_tctable_lite
  generated_message_util implicit_weak_message inlined_string_field io/coded_stream
  io/zero_copy_stream io/zero_copy_stream_impl io/zero_copy_stream_impl_lite message_lite
  parse_context repeated_field repeated_ptr_field stubs/common stubs/int128 stubs/status
  stubs/stringpiece stubs/stringprintf stubs/structurally_valid stubs/strutil wire_format_lite)
list(TRANSFORM protobuf_sources REPLACE "(.+)" "${ONNXLET_PROTOBUF_SOURCE}/src/google/protobuf/\\1.cc")

find_program(PROTOC protoc REQUIRED NO_CMAKE_FIND_ROOT_PATH)
get_filename_component(schema_folder ${ONNXLET_SCHEMA} DIRECTORY)
set(generated ${CMAKE_BINARY_DIR}/schema)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/onnx-ml.pb.cc ${generated}/onnx-ml.pb.h
  COMMAND ${PROTOC} --cpp_out=lite:${generated} -I ${schema_folder} ${ONNXLET_SCHEMA}
  DEPENDS ${ONNXLET_SCHEMA})

add_library(schema STATIC ${generated}/onnx-ml.pb.cc ${protobuf_sources})
target_include_directories(schema SYSTEM PUBLIC ${generated} ${ONNXLET_PROTOBUF_SOURCE}/src)
target_compile_options(schema PRIVATE -w)
