// Copies a box from one strided layout to another.
#include box

fn element(index: i32) {
#if WIDE
  let at = box_offsets(4 * index).low + p.first;
  put_y4(at.y, x4(at.x));
#else
  let at = box_offsets(index).low + p.first;
  put_y(at.y, x(at.x));
#endif
}
