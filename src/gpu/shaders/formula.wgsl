// The frame of the shaders that ops/formula.h generates.
#include box
#include math

fn number(index: i32) -> f32 { return bitcast<f32>(numbers(index)); }

fn formula($PARAMETERS) -> y_type { $BODY }

fn element(index: i32) {
#if WIDE
  let at = box_offsets(4 * index);
  $LOADS
  var results: vec4<y_type>;
  { const lane = 0; results[lane] = formula($ARGUMENTS); }
  { const lane = 1; results[lane] = formula($ARGUMENTS); }
  { const lane = 2; results[lane] = formula($ARGUMENTS); }
  { const lane = 3; results[lane] = formula($ARGUMENTS); }
  put_y4(4 * index, results);
#else
  let at = box_offsets(index);
  $LOADS
  put_y(index, formula($ARGUMENTS));
#endif
}
