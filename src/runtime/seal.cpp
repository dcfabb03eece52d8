#include "runtime/seal.h"

#include "core/error.h"

namespace onnxlet {

void Seal::add(const Location& place, std::span<const std::byte> bytes) {
  const std::string_view content(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string key = format("<{} {}=", place.file, place.offset);
  const std::string entry = format("{}{}>", key, std::hash<std::string_view>()(content));
  const size_t found = earlier_.find(key);
  if (found != std::string::npos && earlier_.compare(found, entry.size(), entry) != 0) {
    fail(Code::InvalidModel,
         "the model has changed since the session was created, and must be read again to feed an "
         "input that has an initializer; create another session");
  }
  text_ += entry;
}

}  // namespace onnxlet
