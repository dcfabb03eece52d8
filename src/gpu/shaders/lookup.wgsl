// onnxlet.Lookup. A thread takes a word.

fn element(index: i32) {
  let at = vec4i(x4(4 * index));
  put_y4(4 * index, vec4(table(at.x), table(at.y), table(at.z), table(at.w)));
}
