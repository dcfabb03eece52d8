// An entry is a vec2u of a key and a place. The least key comes first, and then the least place.

// Comes after every entry that has a place.
const NO_ENTRY = vec2u(0xffffffff);

fn precedes(a: vec2u, b: vec2u) -> bool { return a.x < b.x || (a.x == b.x && a.y < b.y); }
