// Picks an element for each index.
#include indices

fn element(index: i32) { put_y(index, x(element_place(index))); }
