// What the runtime tells about models, runs and itself. js/bridge/descriptions.ts is the other end.
#pragma once

#include "onnx/model.h"
#include "runtime/profile.h"
#include "wire.h"

namespace onnxlet {

void write_ports(Reply& reply, const std::vector<Port>& ports);
void write_model(Reply& reply, Model& model);
void write_profile(Reply& reply, const Profile& profile);
void write_operator_table(Reply& reply);

}  // namespace onnxlet
