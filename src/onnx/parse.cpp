#include "onnx/parse.h"

#include <google/protobuf/wire_format_lite.h>

#include "core/error.h"
#include "core/limits.h"

namespace onnxlet {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// Each level of subgraphs is three messages: a graph, a node and an attribute.
constexpr int kMostMessages = 3 * kMaxNesting + 16;

enum class Message : uint8_t { Other, Model, Function, Graph, Node, Attribute };

// The fields of onnx.proto that lead to subgraphs.
Message inner_message(Message outer, uint32_t tag) {
  const auto is = [&](Message message, int field) {
    return outer == message &&
           tag == WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
  };
  if (is(Message::Model, 7) || is(Message::Attribute, 6)) return Message::Graph;
  if (is(Message::Model, 25)) return Message::Function;
  if (is(Message::Graph, 1) || is(Message::Function, 7)) return Message::Node;
  return is(Message::Node, 5) ? Message::Attribute : Message::Other;
}

// The parser does not say why it has failed.
void check_nesting(CodedInputStream& input, Message message, size_t depth) {
  if (depth > 3 * kMaxNesting) fail_for_nesting();
  while (const uint32_t tag = input.ReadTag()) {
    const Message inner = inner_message(message, tag);
    if (inner == Message::Other) {
      if (!WireFormatLite::SkipField(&input, tag)) return;
      continue;
    }
    const CodedInputStream::Limit limit = input.ReadLengthAndPushLimit();
    check_nesting(input, inner, depth + 1);
    input.PopLimit(limit);
  }
}

}  // namespace

onnx::ModelProto& parse_model(std::span<const std::byte> bytes, google::protobuf::Arena& arena) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  require(size >= 0, "the file has more than 2 GB besides its raw weights");
  auto& proto = *google::protobuf::Arena::CreateMessage<onnx::ModelProto>(&arena);
  CodedInputStream input(data, size);
  input.SetRecursionLimit(kMostMessages);
  if (!proto.ParseFromCodedStream(&input) || !input.ConsumedEntireMessage()) {
    CodedInputStream again(data, size);
    check_nesting(again, Message::Model, 0);
    reject(
        "the file is not an ONNX model, or is damaged: it cannot be parsed. Check that it is the "
        ".onnx file, and download it again");
  }
  require(proto.has_graph(),
          "the file is not an ONNX model, or is truncated: it has no graph. Check that it is the "
          ".onnx file, and download it again");
  return proto;
}

void fail_for_nesting() {
  fail(Code::Limit, "subgraphs and functions may nest at most {} deep", kMaxNesting);
}

}  // namespace onnxlet
