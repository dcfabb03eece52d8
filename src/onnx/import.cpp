#include "onnx/import.h"
