// Copies the parts `a` to `g`, or the first few of them, into columns of the whole.
#include parts

fn move_piece(at: i32, row: i32, column: i32) {
#if g
  if (column >= start(6)) { put_whole$FOUR(at, g$FOUR(in_part(6, row, column))); return; }
#endif
#if f
  if (column >= start(5)) { put_whole$FOUR(at, f$FOUR(in_part(5, row, column))); return; }
#endif
#if e
  if (column >= start(4)) { put_whole$FOUR(at, e$FOUR(in_part(4, row, column))); return; }
#endif
#if d
  if (column >= start(3)) { put_whole$FOUR(at, d$FOUR(in_part(3, row, column))); return; }
#endif
#if c
  if (column >= start(2)) { put_whole$FOUR(at, c$FOUR(in_part(2, row, column))); return; }
#endif
#if b
  if (column >= start(1)) { put_whole$FOUR(at, b$FOUR(in_part(1, row, column))); return; }
#endif
  put_whole$FOUR(at, a$FOUR(in_part(0, row, column)));
}
