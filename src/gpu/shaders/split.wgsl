// Copies columns of the whole into the parts `a` to `g`, or the first few of them.
#include parts

fn move_piece(at: i32, row: i32, column: i32) {
#if g
  if (column >= start(6)) { put_g$FOUR(in_part(6, row, column), whole$FOUR(at)); return; }
#endif
#if f
  if (column >= start(5)) { put_f$FOUR(in_part(5, row, column), whole$FOUR(at)); return; }
#endif
#if e
  if (column >= start(4)) { put_e$FOUR(in_part(4, row, column), whole$FOUR(at)); return; }
#endif
#if d
  if (column >= start(3)) { put_d$FOUR(in_part(3, row, column), whole$FOUR(at)); return; }
#endif
#if c
  if (column >= start(2)) { put_c$FOUR(in_part(2, row, column), whole$FOUR(at)); return; }
#endif
#if b
  if (column >= start(1)) { put_b$FOUR(in_part(1, row, column), whole$FOUR(at)); return; }
#endif
  put_a$FOUR(in_part(0, row, column), whole$FOUR(at));
}
