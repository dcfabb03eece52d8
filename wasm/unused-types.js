// A library for Emscripten's linker. Embind registers every type that it knows, and bindings.cpp
// passes only numbers, so the code for these would make the scripts larger for nothing.
// The linker checks the number of parameters.
addToLibrary({
  _embind_register_emval: (_type) => {},
  _embind_register_emval__deps: [],
  _embind_register_memory_view: (_type, _element, _name) => {},
  _embind_register_memory_view__deps: [],
  _embind_register_std_string: (_type, _name) => {},
  _embind_register_std_string__deps: [],
  _embind_register_std_wstring: (_type, _size, _name) => {},
  _embind_register_std_wstring__deps: [],
});
