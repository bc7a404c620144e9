extern "C" {
#include "mix.h"
}
volatile unsigned sink;

namespace geometry::flat {
template <typename Length>
struct Box {
  Length width, height;
  Length area() const { return mix(width, height); }
  __attribute__((noinline)) Length grown(Length by) const;
};

template <typename Length>
Length Box<Length>::grown(Length by) const {
  return Box{width + by, height + by}.area();
}

template <typename Action>
__attribute__((noinline)) void repeat(Action action) {
  for (unsigned i = 0; i < sink; i++) action(i);
}
}  // namespace geometry::flat

int main() {
  const geometry::flat::Box<unsigned> box{sink, sink};
  struct Local {
    __attribute__((noinline)) static unsigned twice(unsigned value) { return mix(value, value); }
  };
  geometry::flat::repeat([&](unsigned i) __attribute__((noinline)) { sink = box.grown(i); });
  geometry::flat::repeat([&](unsigned i) { sink = Local::twice(i) + box.area(); });
}
