// The frame of the shaders that ops/formula.h generates.
#include box
#include conversion
#include math
#if faults
#include fault
#endif

fn formula(place: i32, $PARAMETERS) -> y_type { $BODY }

fn element(index: i32) {
#if WIDE
  let at = box_offsets(4 * index);
  $LOADS
  var results: vec4<y_type>;
  { const lane = 0; results[lane] = formula(4 * index + lane, $ARGUMENTS); }
  { const lane = 1; results[lane] = formula(4 * index + lane, $ARGUMENTS); }
  { const lane = 2; results[lane] = formula(4 * index + lane, $ARGUMENTS); }
  { const lane = 3; results[lane] = formula(4 * index + lane, $ARGUMENTS); }
  put_y4(4 * index, results);
#else
  let at = box_offsets(index);
  $LOADS
  put_y(index, formula(index, $ARGUMENTS));
#endif
}
